"""Evidence beside the answers: what a judge is fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models_core.alignment.evidence.context import Features
from models_core.alignment.evidence.gather import CANDIDATES, Evidence
from models_core.alignment.training.examples import LABELS, Answer


class Lesson(NamedTuple):
    evidence: Evidence
    answers: Sequence[Answer]
    hardship: str | None = None


@dataclass(frozen=True)
class Pool:
    """The comments of many threads as one table."""

    overall: Features
    kinds: np.ndarray  # str (comments,): each answer's kind
    threads: np.ndarray  # int (comments,)
    # Only comments with a known sentence or label have rows in the rest.
    answered: np.ndarray  # int (answered,): rows of the above
    candidates: np.ndarray  # int (answered, CANDIDATES)
    by_candidate: Features
    wanted: np.ndarray  # bool (answered, CANDIDATES)
    padding: np.ndarray  # (answered, CANDIDATES): minus infinity past a short article's end

    def of_kind(self, *kinds: str) -> np.ndarray:
        return np.isin(self.kinds, kinds)


def pool(lessons: Sequence[Lesson]) -> Pool:
    answers = [answer for lesson in lessons for answer in lesson.answers]
    kept = [
        np.array([answer.kind in (*LABELS, "quoted") for answer in lesson.answers])
        for lesson in lessons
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

    evidence = [lesson.evidence for lesson in lessons]
    candidates = stacked([each.candidates for each in evidence], -1)
    wanted = [
        [sentence in answers[row].sentences for sentence in sentences]
        for row, sentences in zip(answered, candidates.tolist(), strict=True)
    ]
    return Pool(
        {n: np.concatenate([each.overall[n] for each in evidence]) for n in evidence[0].overall},
        np.array([answer.kind for answer in answers]),
        np.repeat(np.arange(len(lessons)), [len(lesson.answers) for lesson in lessons]),
        answered,
        candidates,
        {n: stacked([e.by_candidate[n] for e in evidence], 0) for n in evidence[0].by_candidate},
        np.array(wanted),
        np.where(candidates < 0, -np.inf, 0),
    )
