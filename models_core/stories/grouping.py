"""From articles to stories."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from models_core.stories.evidence import Evidence, Reports, gather_evidence
from models_core.stories.linkage import average_link
from models_core.stories.wording import WordIndex

# A logistic model of "same event" on evidence.FEATURES, then its intercept.
# `python -m benchmarks.stories DATA` fits it again and prints it.
COEFFICIENTS = (12.62, 0.82, 3.57, -2.91, -8.28)

# The mean chance that joins two groups. It is low because a story's loosest pairs count too.
THRESHOLD = 0.3


class Group(NamedTuple):
    members: list[int]  # positions in the reports, rising
    typical: int  # the one most like the rest


def find_stories(reports: Reports, index: WordIndex | None = None) -> list[Group]:
    """The groups of two or more articles on one event. Pass the wordings' index if you have it."""
    if len(reports.wordings) < 2:
        return []
    evidence = gather_evidence(reports, index or WordIndex(reports.wordings))
    chances = expit(evidence.features @ COEFFICIENTS[:-1] + COEFFICIENTS[-1])
    return group_by_chances(len(reports.wordings), evidence, chances)


def group_by_chances(size: int, evidence: Evidence, chances: np.ndarray) -> list[Group]:
    groups = average_link(size, evidence.first, evidence.second, chances, THRESHOLD)
    story = labels_of(size, groups)
    inside = chances * (story[evidence.first] == story[evidence.second])
    support = np.bincount(evidence.first, inside, size) + np.bincount(evidence.second, inside, size)
    return [Group(members, members[support[members].argmax()]) for members in groups]


def labels_of(size: int, groups: list[list[int]]) -> np.ndarray:
    """For each article, the position of the first in its group, or its own."""
    labels = np.arange(size)
    for members in groups:
        labels[members] = members[0]
    return labels
