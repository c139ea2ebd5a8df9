"""Training examples: a thread's features beside its answers, and many of them as one table."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from models_core import usable_cores
from models_core.alignment.background import fit_background
from models_core.alignment.features import Features
from models_core.alignment.features.extract import CANDIDATES, ThreadFeatures, extract_features
from models_core.alignment.training.data import LABELS, AnnotatedThread, Answer
from models_core.alignment.training.feature_sets import FeatureSet
from models_core.encoder import Encoder


class TrainingExample(NamedTuple):
    features: ThreadFeatures
    answers: Sequence[Answer]
    augmentation: str | None = None


@dataclass(frozen=True)
class Dataset:
    """The comments of many threads as one table."""

    overall: Features
    kinds: np.ndarray  # str (comments,): each answer's kind
    threads: np.ndarray  # int (comments,)
    # Only comments with a known sentence or label have rows in the rest.
    answered: np.ndarray  # int (answered,): rows of the above
    candidates: np.ndarray  # int (answered, CANDIDATES)
    by_candidate: Features
    targets: np.ndarray  # bool (answered, CANDIDATES)
    padding: np.ndarray  # (answered, CANDIDATES): minus infinity past a short article's end

    def of_kind(self, *kinds: str) -> np.ndarray:
        return np.isin(self.kinds, kinds)


def stack_examples(examples: Sequence[TrainingExample]) -> Dataset:
    answers = [answer for example in examples for answer in example.answers]
    kept = [
        np.array([answer.kind in (*LABELS, "quoted") for answer in example.answers])
        for example in examples
    ]
    answered = np.flatnonzero(np.concatenate(kept))

    def stacked(tables: Sequence[np.ndarray], filler: int) -> np.ndarray:
        whole = np.full((len(answered), CANDIDATES), filler, tables[0].dtype)
        start = 0
        for table, rows in zip(tables, kept, strict=True):
            part = table[rows]
            whole[start : start + len(part), : part.shape[1]] = part
            start += len(part)
        return whole

    features = [example.features for example in examples]
    candidates = stacked([each.candidates for each in features], -1)
    targets = [
        [sentence in answers[row].sentences for sentence in sentences]
        for row, sentences in zip(answered, candidates.tolist(), strict=True)
    ]
    return Dataset(
        {n: np.concatenate([each.overall[n] for each in features]) for n in features[0].overall},
        np.array([answer.kind for answer in answers]),
        np.repeat(np.arange(len(examples)), [len(example.answers) for example in examples]),
        answered,
        candidates,
        {n: stacked([e.by_candidate[n] for e in features], 0) for n in features[0].by_candidate},
        np.array(targets),
        np.where(candidates < 0, -np.inf, 0),
    )


def extract_examples(
    groups: Sequence[Sequence[AnnotatedThread]],
    feature_sets: Mapping[str, FeatureSet],
    encoder: Encoder | None,
) -> dict[str, list[list[TrainingExample]]]:
    """Each feature set's examples, shaped like `groups`.

    A group is a thread and then its altered copies, whose texts are encoded once between them.
    """
    threads = [group[0].thread for group in groups]
    methods = {spec.method for spec in feature_sets.values()}
    backgrounds = {method: fit_background(threads, method=method) for method in methods}

    def extract_group(group: Sequence[AnnotatedThread]) -> dict[str, list[TrainingExample]]:
        memoized = encoder and _memoized(encoder)
        examples: dict[str, list[TrainingExample]] = {name: [] for name in feature_sets}
        for (name, spec), each in product(feature_sets.items(), group):
            background, used = backgrounds[spec.method], memoized if spec.encoder else None
            features = extract_features(each.thread, background, spec.shortlist, used)
            examples[name].append(TrainingExample(features, each.answers, each.augmentation))
        return examples

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(usable_cores()) as workers:
        done = list(workers.map(extract_group, groups))
    return {name: [examples[name] for examples in done] for name in feature_sets}


def _memoized(encoder: Encoder) -> Encoder:
    """The same model, with a cache that lasts as long as the copy."""
    twin = copy(encoder)
    twin.encode_one = cache(encoder.encode_one)  # type: ignore[method-assign]
    return twin
