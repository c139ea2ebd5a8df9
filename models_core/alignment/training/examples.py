"""Training examples: a thread's features beside its answers, and many of them as one table."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cache
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from models_core import usable_cores
from models_core.alignment.background import fit_background
from models_core.alignment.features import Features
from models_core.alignment.features.extract import CANDIDATES, ThreadFeatures, extract_features
from models_core.alignment.training.data import LABELS, AnnotatedThread, Answer, augment
from models_core.alignment.training.feature_sets import FeatureSet
from models_core.encoder import Encoder


class TrainingExample(NamedTuple):
    features: ThreadFeatures
    answers: Sequence[Answer]
    article: int
    """Equal for the examples of one article, which must stay in one fold."""
    is_typical: bool = False
    """Of the kind of thread that the classifier is for. Thresholds are set on these."""
    is_cut_down: bool = False


class Answers(NamedTuple):
    """What is known of the comments of many threads. Each is (comments,)."""

    kinds: np.ndarray
    articles: np.ndarray
    is_typical: np.ndarray
    is_placed: np.ndarray
    is_place_known: np.ndarray

    @classmethod
    def of(cls, examples: Sequence[TrainingExample]) -> Self:
        rows = [
            (a.kind, each.article, each.is_typical, bool(a.near), a.near is not None)
            for each in examples
            for a in each.answers
        ]
        return cls(*map(np.array, zip(*rows, strict=True)))

    def of_kind(self, *kinds: str) -> np.ndarray:
        return np.isin(self.kinds, kinds)

    def target(self, cue: str) -> tuple[np.ndarray, np.ndarray]:
        """Which comments are of this sort, and of which that is known."""
        labelled = self.of_kind(*LABELS)
        return {
            "spam": (self.of_kind("spam"), ~self.of_kind("irrelevant")),
            "drift": (self.of_kind("irrelevant"), labelled),
            "placed": (self.is_placed, self.is_place_known),
            "specific": (self.of_kind("specific"), labelled),
        }[cue]


def stack(tables: Sequence[Features]) -> Features:
    """Many threads' features as one table. Those of candidates are padded with zeros."""
    return {name: np.concatenate([padded(each[name]) for each in tables]) for name in tables[0]}


def padded(values: np.ndarray, filler: float = 0) -> np.ndarray:
    if values.ndim == 1 or values.shape[1] == CANDIDATES:
        return values
    return np.pad(values, ((0, 0), (0, CANDIDATES - values.shape[1])), constant_values=filler)


def extract_examples(
    threads: Sequence[AnnotatedThread],
    feature_sets: Mapping[str, FeatureSet],
    encoder: Encoder | None,
    is_typical: bool = False,
    versions: Callable[[AnnotatedThread], list[AnnotatedThread]] = augment,
) -> dict[str, list[list[TrainingExample]]]:
    """For each feature set and thread, an example of each of its `versions`."""
    methods = {spec.method for spec in feature_sets.values()}
    backgrounds = {}
    for language, method in product({each.thread.language for each in threads}, methods):
        corpus = [each.thread for each in threads if each.thread.language == language]
        backgrounds[language, method] = fit_background(corpus, language=language, method=method)

    def extract_group(annotated: AnnotatedThread) -> dict[str, list[TrainingExample]]:
        memoized = encoder and _memoized(encoder)
        article = zlib.crc32(str(annotated.article["id"]).encode())
        examples: dict[str, list[TrainingExample]] = {name: [] for name in feature_sets}
        for (name, spec), each in product(feature_sets.items(), versions(annotated)):
            background = backgrounds[each.thread.language, spec.method]
            used = memoized if spec.encoder else None
            features = extract_features(each.thread, background, spec.shortlist, used)
            flags = is_typical and not each.is_cut_down, each.is_cut_down
            examples[name].append(TrainingExample(features, each.answers, article, *flags))
        return examples

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(usable_cores()) as workers:
        done = list(workers.map(extract_group, threads))
    return {name: [examples[name] for examples in done] for name in feature_sets}


def _memoized(encoder: Encoder) -> Encoder:
    """The same model, with a cache that lasts as long as the copy."""
    twin = copy(encoder)
    twin.encode_one = cache(encoder.encode_one)  # type: ignore[method-assign]
    return twin
