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
from models_core.alignment.thread import Verdict
from models_core.alignment.training.data import augment, read_training_set
from models_core.alignment.training.examples import TrainingExample, extract_examples
from models_core.alignment.training.feature_sets import (
    BASE,
    FEATURE_SETS,
    IRRELEVANT_SHARE,
    SELECTORS,
    TOPICS,
    FeatureSet,
)
from models_core.alignment.training.fit import fit_classifier
from models_core.alignment.verdicts import predict_verdicts
from models_core.encoder import Encoder

FOLDS = 5
DEFAULT = "Default linker"
LINKERS = {DEFAULT: FEATURE_SETS["encoder"], "Default, no encoder": FEATURE_SETS["words"]}
TOPIC_LINKERS = {
    "SCTM with copy route and quotations": FEATURE_SETS["sctm"],
    "SCTM alone": BASE + TOPICS + SELECTORS + IRRELEVANT_SHARE,
    "Corr-LDA": FEATURE_SETS["corrlda"],
}
# Fragments of the names of the features that each ablation drops.
DROPPED = {
    "quotations": ("quoted", "quotes_", "marked", "phrase"),
    "copy route": ("copy_route", "thread_log_ratio"),
    "shared words": ("word_", "words_", "stem_", "first_mentions", "top_shared_term"),
    "token votes": ("token",),
    "pooled vectors": ("cosine", "with_", "quotable", "topical", "promotional"),
    "learned projections": ("subject_", "quotable", "topical", "promotional"),
    "other comments": ("peer",),
    "reply structure": ("parent", "is_reply"),
    "neighbours and place": ("_sentence_score", "sentence_place", "sentence_length", "_has_quote"),
    "style cues": ("link", "about_the", "promotion", "capitals", "exclamations"),
}
ADDED = {"topics": TOPICS, "selectors": SELECTORS, "irrelevant share": IRRELEVANT_SHARE}

Verdicts = list[list[Verdict]]


class Trial:
    def __init__(self, folder: Path) -> None:
        self.threads = read_training_set(folder)
        self.keys = read_rows(folder / "answers.jsonl.xz")
        # The first of a group is the thread as it came, and is only ever tested on.
        self.groups = [[each, *augment(each)] for each in self.threads]

    def folds(self, seed: int) -> np.ndarray:
        """Each article's fold, with the labelled articles dealt out evenly."""
        folds = np.arange(len(self.threads)) % FOLDS
        labelled = np.array([example.is_labelled for example in self.threads])
        folds[labelled] = np.random.default_rng(seed).permutation(labelled.sum()) % FOLDS
        return folds

    def out_of_fold(
        self,
        spec: FeatureSet,
        groups: list[list[TrainingExample]],
        more: Sequence[TrainingExample] = (),
        seed: int = 0,
    ) -> Verdicts:
        folds = self.folds(seed)
        classifiers = []
        for fold in range(FOLDS):
            seen = (groups[number][1:] for number in np.flatnonzero(folds != fold))
            classifiers.append(
                fit_classifier(spec, [*(each for group in seen for each in group), *more])
            )
        return [
            predict_verdicts(classifiers[fold], group[0].features, "en")
            for fold, group in zip(folds, groups, strict=True)
        ]

    def tallies(self, verdicts: Verdicts) -> list[Tally]:
        return [tally(*each) for each in zip(self.threads, self.keys, verdicts, strict=True)]

    def export(self, verdicts: Verdicts, path: Path) -> None:
        with path.open("w", encoding="utf8") as lines:
            for example, said in zip(self.threads, verdicts, strict=True):
                texts = example.thread.sentences
                for comment, verdict in zip(example.article["comments"], said, strict=True):
                    links = [{"text": texts[at], "score": score} for at, score in verdict.links]
                    row = verdict._asdict() | {
                        "nearest": texts[verdict.nearest or 0],
                        "links": links,
                    }
                    row |= {"article": example.article["id"], "id": comment["id"]}
                    print(json.dumps(row), file=lines)


def compare(
    trial: Trial, examples: dict[str, list[list[TrainingExample]]], more: list[TrainingExample]
) -> Verdicts:
    results = {
        name: trial.out_of_fold(spec, examples[name], more if spec.encoder else ())
        for name, spec in (LINKERS | TOPIC_LINKERS).items()
        if name in examples
    }
    vectors = filter(None, (group[0].features.vectors for group in examples[DEFAULT]))
    for name, cosines in [
        ("TF-IDF cosine", tfidf_cosines(trial.threads)),
        ("Encoder cosine", list(map(encoder_cosines, vectors))),
    ]:
        results[name] = by_cosine(trial.threads, cosines, trial.folds(0))
    rows = ([name, *with_intervals(trial.tallies(found))] for name, found in results.items())
    print_table(["Linker", *FIGURES], rows)
    return results[DEFAULT]


def ablate(trial: Trial, encoder: Encoder) -> None:
    """On the news threads alone. SCTM's features are extracted too, so that they can be added."""
    feature_sets = {name: replace(spec, method="sctm") for name, spec in LINKERS.items()}
    for name, groups in extract_examples(trial.groups, feature_sets, encoder).items():
        whole = feature_sets[name]
        changed = {"as shipped": whole}
        if whole.encoder:
            changed |= {f"without {part}": whole.without(*names) for part, names in DROPPED.items()}
        changed |= {f"with SCTM's {part}": whole + added for part, added in ADDED.items()}
        rows = (
            [change, *figures(trial.tallies(trial.out_of_fold(spec, groups)))]
            for change, spec in changed.items()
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
    examples = extract_examples(
        trial.groups, LINKERS | (TOPIC_LINKERS if options.topics else {}), encoder
    )
    more = []
    if options.blogs:
        blogs = list(map(augment, read_training_set(options.data / "threads/blogs")))
        groups = extract_examples(blogs, {DEFAULT: LINKERS[DEFAULT]}, encoder)[DEFAULT]
        more = [example for group in groups for example in group]

    verdicts = compare(trial, examples, more)
    if options.export:
        trial.export(verdicts, options.export)
    if options.splits:
        seeds = range(1, options.splits + 1)
        found = (trial.out_of_fold(LINKERS[DEFAULT], examples[DEFAULT], more, s) for s in seeds)
        rows = ([s, *figures(trial.tallies(each))] for s, each in zip(seeds, found, strict=True))
        print_table(["Split", *FIGURES], rows)
    if options.ablation:
        ablate(trial, encoder)


if __name__ == "__main__":
    main()
