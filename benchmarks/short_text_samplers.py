"""Our LDA beside tomotopy and our BTM beside bitermplus: seconds and NMI on the short texts.

Each pair gets the same tokens, K, priors, sweeps and threads, and is timed from lists of words to
a topic for each text. bitermplus samples on one thread whatever it is given.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import bitermplus
import numpy as np
import tomotopy
from scipy.sparse import csr_matrix
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.common import argument_parser, print_table, timed
from benchmarks.short_texts import short_set
from models_core.biterms import document_topics, fit_biterms
from models_core.sctm.lda import LDA
from models_core.text.vocabulary import Vocabulary
from models_core.themes.btm import TOPIC_PRIOR_MASS, WORD_PRIOR

SETS = ("tweet", "googlenews-t", "searchsnippets")


class Run(NamedTuple):
    texts: list[list[str]]
    k: int
    sweeps: int
    threads: int
    seed: int


def our_lda(run: Run) -> np.ndarray:
    vocabulary = Vocabulary.of(run.texts)
    model = LDA(run.k, sweeps=run.sweeps, seed=run.seed, workers=run.threads)
    return model.fit(vocabulary.encode(run.texts), len(vocabulary)).document_topics_


def their_lda(run: Run) -> np.ndarray:
    model = tomotopy.LDAModel(k=run.k, alpha=0.1, eta=0.01, seed=run.seed)
    model.optim_interval = 0
    for words in run.texts:
        model.add_doc(words)
    model.train(run.sweeps, workers=run.threads)
    return np.array([document.get_topic_dist() for document in model.docs])


def our_btm(run: Run) -> np.ndarray:
    vocabulary = Vocabulary.of(run.texts)
    documents = vocabulary.encode(run.texts)
    topics = fit_biterms(
        documents,
        len(vocabulary),
        run.k,
        topic_prior=TOPIC_PRIOR_MASS / run.k,
        word_prior=WORD_PRIOR,
        weighted=False,
        sweeps=run.sweeps,
        seed=run.seed,
        workers=run.threads,
    )
    return document_topics(documents, topics)


def their_btm(run: Run) -> np.ndarray:
    vocabulary = Vocabulary.of(run.texts)
    encoded = vocabulary.encode(run.texts)
    documents = np.split(encoded.ids, encoded.starts[1:-1])
    counts, terms = csr_matrix(encoded.counts(len(vocabulary))), np.array(vocabulary.terms)
    alpha = TOPIC_PRIOR_MASS / run.k
    model = bitermplus.BTM(counts, terms, T=run.k, alpha=alpha, beta=WORD_PRIOR, seed=run.seed)
    model.fit(bitermplus.get_biterms(documents), iterations=run.sweeps, verbose=False)
    return model.transform(documents, verbose=False)


def measure(
    model: Callable[[Run], np.ndarray], run: Run, labels: list[str], seeds: int
) -> tuple[float, float]:
    """Median seconds and mean NMI."""
    results = [timed(partial(model, run._replace(seed=seed + 1))) for seed in range(seeds)]
    scores = [normalized_mutual_info_score(labels, shares.argmax(axis=1)) for shares, _ in results]
    return float(np.median([seconds for _, seconds in results])), float(np.mean(scores))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=1, help="NMI moves by up to 0.05 with one")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    options = parser.parse_args()
    contests = [("LDA", "tomotopy", 500, our_lda, their_lda)]
    contests.append(("BTM", "bitermplus", 100, our_btm, their_btm))
    rows = []
    for name in options.sets:
        texts, labels = short_set(options.data, name)
        for model, peer, sweeps, ours, theirs in contests:
            run = Run(
                [text.split() for text in texts], len(set(labels)), sweeps, options.threads, 1
            )
            ours(run._replace(sweeps=1))  # compiles
            seconds, score = measure(ours, run, labels, options.seeds)
            their_seconds, their_score = measure(theirs, run, labels, options.seeds)
            ratio = f"{their_seconds / seconds:.1f}"
            rows.append([name, model, peer, seconds, their_seconds, ratio, score, their_score])
    header = ["Set", "Model", "Peer", "Our seconds", "Peer's", "Times faster", "Our NMI", "Peer's"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
