"""The themes that editors see: comments that name the same thing and are alike in meaning.

A clustering has to put every comment somewhere, and one comment more can redraw it. Here a theme
grows from a word, its anchor, and depends on little but the comments around that word.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from models_core.themes.auto.model import FeatureSpace
from models_core.themes.describing.labels import Labeller, specificity
from models_core.themes.describing.phrases import display_phrase, general_frequency
from models_core.themes.texts import Texts

MOST_THEMES = 16
_SMALLEST_THEME = 3
_MOST_CANDIDATES = 400
_MOST_ANCHORS = 80
# Affinity is a text's mean cosine with a group's other texts; cohesion is its mean over the group.
_LEAST_AFFINITY = 0.1
_CHANCE_COHESION = 0.25  # that some word's texts reach by luck, over their number less one
_UNNAMED_AFFINITY = 0.75  # times the cohesion, for a text that has none of the anchors
_SAME_THEME = 0.45  # the likeness of two anchors
_LEAST_DESCRIBED = 0.6  # of a theme's texts, that use a word of its label


class Theme(NamedTuple):
    label: list[str]
    members: list[int]  # positions, the most typical first
    quoted: int  # the member that `sentence` is from
    sentence: str


def find_themes(texts: Texts) -> list[Theme]:
    """The largest first. A text is in one theme at most, and many are in none."""
    if not len(texts.vocabulary):
        return []
    # Without an encoder: few enough latent dimensions for related words to share some.
    dimensions = min(round(4 * len(texts) ** 0.5), 200)
    space = FeatureSpace(texts.counts, texts.vectors, np.random.default_rng(0), dimensions)
    points = space.features(texts.counts, texts.vectors).embeddings
    points[[not terms for terms in texts.terms]] = 0
    anchors, cores = _anchors(points, texts)
    if not len(anchors):
        return []
    theme_of = _join_alike(points, cores)
    groups = cores @ (theme_of[:, None] == np.unique(theme_of))
    affinities = _affinities(points, groups)
    thresholds = [_UNNAMED_AFFINITY * _cohesion(points[group]) for group in groups.T]
    affinities[~groups & (affinities < np.maximum(thresholds, _LEAST_AFFINITY))] = 0
    nearest = np.where(affinities.max(axis=1) > 0, affinities.argmax(axis=1), -1)

    labeller, themes = Labeller(texts), []
    smallest = max(_SMALLEST_THEME, len(texts) ** 0.5 / 3)
    for number, theme in enumerate(np.unique(theme_of)):
        members = np.flatnonzero(nearest == number)
        members = members[np.argsort(-affinities[members, number], kind="stable")]
        label = labeller.label(members, anchors[theme_of == theme])
        # Of the texts without a word of the label, only the most typical stay.
        room = label.described.sum() * (1 / _LEAST_DESCRIBED - 1)
        kept = members[label.described | (np.cumsum(~label.described) <= room)]
        if len(kept) >= smallest and _holds_together(points[kept]):
            themes.append(Theme(label.parts, kept.tolist(), *labeller.quotation(members, label)))
    return sorted(themes, key=lambda theme: -len(theme.members))[:MOST_THEMES]


def _anchors(points: np.ndarray, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    """Words whose texts are alike, and those texts, its core: bool (texts, anchors)."""
    presence, terms = texts.counts.sign(), texts.vocabulary.terms
    sizes = presence.sum(axis=0)
    value = specificity(np.array([general_frequency(term, texts.language) for term in terms]))
    # Candidates are the specific words whose texts, as they stand, are most alike.
    total_affinity = (((presence.T @ points) ** 2).sum(axis=1) - sizes) / (sizes - 1)
    priority = value * (total_affinity - sizes * _LEAST_AFFINITY / 2) * (sizes >= _SMALLEST_THEME)
    words = np.argsort(-priority, kind="stable")[: min(_MOST_CANDIDATES, (priority > 0).sum())]
    # A core leaves out the texts that use its word in another sense.
    cores = uses = presence[:, words].toarray() > 0
    for _ in range(2):
        cores = uses & (_affinities(points, cores) >= _LEAST_AFFINITY)
    excess = (_affinities(points, cores) - _LEAST_AFFINITY) * cores
    worth = value[words] * np.sqrt(cores.sum(axis=0) / sizes[words])

    # Greedy facility location: an anchor gains by the texts that it suits better than any before.
    chosen: list[int] = []
    gains = excess.clip(0)
    while len(chosen) < _MOST_ANCHORS and (scores := worth * gains.sum(axis=0)).any():
        core, free = cores[:, best := scores.argmax()], gains[:, best] > 0
        worth[best] = 0
        if 2 * free.sum() >= core.sum() and _holds_together(points[free]):
            having = [texts.texts[row] for row in np.flatnonzero(core)]
            if display_phrase(terms[words[best]], having, texts.language):
                chosen.append(best)
                gains[free] = (gains[free] - gains[free, best, None]).clip(0)
    return words[chosen], cores[:, chosen]


def _join_alike(points: np.ndarray, cores: np.ndarray) -> np.ndarray:
    """A theme's number for each anchor, so that "actors" and "celebrities" make one."""
    if cores.shape[1] == 1:
        return np.zeros(1, int)
    shares = (cores / cores.sum(axis=0)).astype(np.float32)
    means = shares.T @ points
    # The mean cosine between two cores, with no text paired with itself, against that within them.
    self_pairs = shares.T @ shares
    between = (means @ means.T - self_pairs) / (1 - self_pairs)
    scale = np.sqrt(between.diagonal().clip(_LEAST_AFFINITY))
    likeness = between / np.outer(scale, scale)
    distances = squareform((1 - likeness).clip(0), checks=False)
    return fcluster(linkage(distances, "average"), 1 - _SAME_THEME, "distance")


def _affinities(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(points, groups)"""
    members = groups.astype(np.float32)
    return (points @ (points.T @ members) - members) / np.maximum(members.sum(axis=0) - members, 1)


def _cohesion(points: np.ndarray) -> float:
    pairs = len(points) * (len(points) - 1)
    return float(((points.sum(axis=0) ** 2).sum() - (points**2).sum()) / pairs)


def _holds_together(points: np.ndarray) -> bool:
    if len(points) < _SMALLEST_THEME:
        return False
    return _cohesion(points) >= _LEAST_AFFINITY + _CHANCE_COHESION / (len(points) - 1)
