"""The terms that an outlet uses whatever the news: its name, its furniture, its paywall notice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from models_core.stories.wording import Wording

# A habit is in most of an outlet's articles, too many for one story, and far rarer elsewhere.
_LEAST_SHARE = 0.5
_FEWEST_ARTICLES = 8
_TIMES_THE_OTHERS = 3


def habits_of(wordings: Sequence[Wording], outlets: Sequence[int]) -> dict[int, np.ndarray]:
    """For each outlet, the keys of its habitual terms."""
    by_outlet = defaultdict(list)
    for wording, outlet in zip(wordings, outlets, strict=True):
        by_outlet[outlet].append(wording.keys)
    if not by_outlet:
        return {}
    keys, everywhere = np.unique(np.concatenate([w.keys for w in wordings]), return_counts=True)
    habits = {}
    for outlet, articles in by_outlet.items():
        own_keys, here = np.unique(np.concatenate(articles), return_counts=True)
        elsewhere = everywhere[np.searchsorted(keys, own_keys)] - here
        others_share = elsewhere / max(len(wordings) - len(articles), 1)
        least_share = np.maximum(_LEAST_SHARE, _TIMES_THE_OTHERS * others_share)
        habits[outlet] = own_keys[(here >= _FEWEST_ARTICLES) & (here > least_share * len(articles))]
    return habits


def without_habits(
    wordings: Sequence[Wording], outlets: Sequence[int], habits: Mapping[int, np.ndarray]
) -> list[Wording]:
    plain = []
    for wording, outlet in zip(wordings, outlets, strict=True):
        kept = (wording.keys[:, None] != habits[outlet]).all(axis=1)
        plain.append(Wording(wording.keys[kept], wording.weights[kept]))
    return plain
