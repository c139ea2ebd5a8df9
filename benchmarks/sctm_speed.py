"""SCTM at its authors' settings beside tomotopy's one-worker LDA, and its cost on a long thread."""

from functools import partial

import tomotopy

from benchmarks.common import argument_parser, print_table, timed
from benchmarks.sctm_sample import read_sample
from models_core.sctm.corpus import ThreadWords
from models_core.sctm.estimator import SCTM
from models_core.sctm.settings import Settings


def tomotopy_seconds(threads: list[ThreadWords], words: list[str], settings: Settings) -> float:
    """Training alone, on the same tokens, with each article and each comment a document."""
    model = tomotopy.LDAModel(k=settings.n_topics, seed=0)
    model.optim_interval = 0
    for sentences, comments in threads:
        for ids in ([word for sentence in sentences for word in sentence], *comments):
            model.add_doc([words[word] for word in ids])
    return timed(lambda: model.train(settings.sweeps, workers=1))[1]


def main() -> None:
    threads, words = read_sample(argument_parser(__doc__).parse_args().data)
    SCTM(Settings(sweeps=4)).fit(threads[:2], len(words))  # compiles
    model = SCTM()
    seconds = {
        "tomotopy LDA, one worker": tomotopy_seconds(threads, words, model.settings),
        f"SCTM, {model.workers} workers": timed(lambda: model.fit(threads, len(words)))[1],
        "SCTM, one worker": timed(lambda: SCTM(workers=1).fit(threads, len(words)))[1],
    }
    yardstick = seconds["tomotopy LDA, one worker"]
    rows = [[name, taken, f"{yardstick / taken:.2f}"] for name, taken in seconds.items()]
    print_table(["K 100, 500 sweeps", "Seconds", "Times as fast as tomotopy"], rows)

    comments = [comment for thread in threads for comment in thread.comments] * 7
    rows = []
    for count in (2_000, 20_000):
        thread = ThreadWords(threads[0].sentences, comments[:count])
        rows.append([f"{count:,}", timed(partial(model.transform, [thread]))[1]])
    print_table(["Comments on one article", "Seconds to fold in"], rows)


if __name__ == "__main__":
    main()
