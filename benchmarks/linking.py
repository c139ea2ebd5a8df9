"""The linker's accuracy on threads/news beside the baselines, cross-validated by article."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import argument_parser, print_table, read_rows
from benchmarks.linking_baselines import by_cosine, encoder_cosines, tfidf_cosines
from benchmarks.linking_figures import FIGURES, Tally, figures, tally, with_intervals
from models_core.alignment.evidence.passage import Passage
from models_core.alignment.thread import Verdict
from models_core.alignment.training.examples import read_examples
from models_core.alignment.training.fitting import fit_judge
from models_core.alignment.training.lessons import Lesson
from models_core.alignment.training.recipes import (
    IRRELEVANT_SHARE,
    RECIPES,
    SELECTORS,
    TOPICS,
    Recipe,
    combined,
)
from models_core.alignment.training.studying import study
from models_core.alignment.training.variants import to_learn_from
from models_core.alignment.verdicts import give_verdicts
from models_core.encoder import Encoder

FOLDS = 5
DEFAULT = "Default linker"
LINKERS = {DEFAULT: RECIPES["encoder"], "Default, no encoder": RECIPES["words"]}
TOPIC_LINKERS = {
    "SCTM with copy route and quotations": RECIPES["sctm"],
    "SCTM alone": combined(TOPICS, SELECTORS, IRRELEVANT_SHARE),
    "Corr-LDA": RECIPES["corrlda"],
}
# Fragments of the names of the measurements that each ablation drops.
DROPPED = {
    "quotations": ("quoted", "quotes_", "marked", "phrase"),
    "copy route": ("copy_route", "thread_gain"),
    "shared words": ("word_", "words_", "stem_", "first_mentions", "key_word"),
    "token votes": ("token",),
    "pooled vectors": ("cosine", "with_", "quotable", "topical", "promotional"),
    "learned directions": ("subject_", "quotable", "topical", "promotional"),
    "other comments": ("peers", "popularity"),
    "reply structure": ("parent", "is_reply"),
    "neighbours and place": ("affinity_", "sentence_place", "sentence_length", "_has_quote"),
    "style cues": ("link", "about_the", "promotion", "capitals", "exclamations"),
}
ADDED = {"topics": TOPICS, "selectors": SELECTORS, "irrelevant share": IRRELEVANT_SHARE}

Verdicts = list[list[Verdict]]


class Trial:
    def __init__(self, folder: Path) -> None:
        self.examples = read_examples(folder)
        self.keys = read_rows(folder / "answers.jsonl.xz")
        # The first of a family is the thread as it came, and is only ever judged.
        self.families = [[example, *to_learn_from(example)] for example in self.examples]
        self.comments = [
            [Passage.of(comment.text, "en") for comment in example.thread.comments]
            for example in self.examples
        ]

    def folds(self, seed: int) -> np.ndarray:
        """Each article's fold, with the labelled articles dealt out evenly."""
        folds = np.arange(len(self.examples)) % FOLDS
        labelled = np.array([example.is_labelled for example in self.examples])
        folds[labelled] = np.random.default_rng(seed).permutation(labelled.sum()) % FOLDS
        return folds

    def out_of_fold(
        self,
        recipe: Recipe,
        families: list[list[Lesson]],
        more: Sequence[Lesson] = (),
        seed: int = 0,
    ) -> Verdicts:
        folds = self.folds(seed)
        judges = []
        for fold in range(FOLDS):
            seen = (families[number][1:] for number in np.flatnonzero(folds != fold))
            judges.append(fit_judge(recipe, [*(each for family in seen for each in family), *more]))
        return [
            give_verdicts(judges[fold], family[0].evidence, comments, "en")
            for fold, family, comments in zip(folds, families, self.comments, strict=True)
        ]

    def tallies(self, verdicts: Verdicts) -> list[Tally]:
        return [tally(*each) for each in zip(self.examples, self.keys, verdicts, strict=True)]

    def export(self, verdicts: Verdicts, path: Path) -> None:
        with path.open("w", encoding="utf8") as lines:
            for example, said in zip(self.examples, verdicts, strict=True):
                texts = example.thread.sentences
                for comment, verdict in zip(example.article["comments"], said, strict=True):
                    links = [{"text": texts[at], "score": score} for at, score in verdict.links]
                    row = verdict._asdict() | {
                        "nearest": texts[verdict.nearest or 0],
                        "links": links,
                    }
                    row |= {"article": example.article["id"], "id": comment["id"]}
                    print(json.dumps(row), file=lines)


def compare(trial: Trial, lessons: dict[str, list[list[Lesson]]], more: list[Lesson]) -> Verdicts:
    results = {
        name: trial.out_of_fold(recipe, lessons[name], more if recipe.encoder else ())
        for name, recipe in (LINKERS | TOPIC_LINKERS).items()
        if name in lessons
    }
    vectors = filter(None, (family[0].evidence.vectors for family in lessons[DEFAULT]))
    for name, cosines in [
        ("TF-IDF cosine", tfidf_cosines(trial.examples)),
        ("Encoder cosine", list(map(encoder_cosines, vectors))),
    ]:
        results[name] = by_cosine(trial.examples, cosines, trial.folds(0))
    rows = ([name, *with_intervals(trial.tallies(found))] for name, found in results.items())
    print_table(["Linker", *FIGURES], rows)
    return results[DEFAULT]


def ablate(trial: Trial, encoder: Encoder) -> None:
    """On the news threads alone. SCTM's evidence is gathered too, so that it can be added."""
    recipes = {name: replace(recipe, method="sctm") for name, recipe in LINKERS.items()}
    for name, families in study(trial.families, recipes, encoder).items():
        whole = recipes[name]
        changed = {"as shipped": whole}
        if whole.encoder:
            changed |= {f"without {part}": whole.without(*names) for part, names in DROPPED.items()}
        changed |= {f"with SCTM's {part}": whole.plus(added) for part, added in ADDED.items()}
        rows = (
            [change, *figures(trial.tallies(trial.out_of_fold(recipe, families)))]
            for change, recipe in changed.items()
        )
        print_table([name, *FIGURES], rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--blogs", action="store_true", help="also fit on blogs, as is shipped")
    parser.add_argument("--topics", action="store_true", help="add SCTM and Corr-LDA")
    parser.add_argument("--ablation", action="store_true", help="show what each part earns")
    parser.add_argument("--splits", type=int, default=0, help="repeat on this many other splits")
    parser.add_argument("--export", type=Path, help="write the pooled out-of-fold verdicts here")
    options = parser.parse_args()
    threadpool_limits(1, "blas")
    trial, encoder = Trial(options.data / "threads/news"), Encoder()
    lessons = study(trial.families, LINKERS | (TOPIC_LINKERS if options.topics else {}), encoder)
    more = []
    if options.blogs:
        blogs = list(map(to_learn_from, read_examples(options.data / "threads/blogs")))
        families = study(blogs, {DEFAULT: LINKERS[DEFAULT]}, encoder)[DEFAULT]
        more = [lesson for family in families for lesson in family]

    verdicts = compare(trial, lessons, more)
    if options.export:
        trial.export(verdicts, options.export)
    if options.splits:
        seeds = range(1, options.splits + 1)
        found = (trial.out_of_fold(LINKERS[DEFAULT], lessons[DEFAULT], more, s) for s in seeds)
        rows = ([s, *figures(trial.tallies(each))] for s, each in zip(seeds, found, strict=True))
        print_table(["Split", *FIGURES], rows)
    if options.ablation:
        ablate(trial, encoder)


if __name__ == "__main__":
    main()
