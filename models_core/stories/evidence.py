"""What speaks for two articles being on the same event."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from models_core.stories.neighbours import candidate_pairs, pair_products
from models_core.stories.wording import WordIndex, Wording
from models_core.text.tfidf import unit_rows

FEATURES = ("words", "same_days", "same_company", "news_between")

_DAYS = 2.0
_UNDATED_CLOSENESS = 0.5
_FEW_ARTICLES = 100
# How much the encoder and the dates count, beside words, in who an article's neighbours are.
_MEANING_WEIGHT = 0.5
_TIME_WEIGHT = 0.3
_SHARPNESS = 10
# Being nearest counts for little below this, or in a small corpus any two articles would pair up.
_LEAST_NEAREST = 0.85


class Reports(NamedTuple):
    """Articles in one language."""

    wordings: Sequence[Wording]
    days: np.ndarray  # float (articles,): the time of publication in days, or NaN
    vectors: np.ndarray | None = None  # (articles, dimensions) from the encoder, of unit length


class Evidence(NamedTuple):
    first: np.ndarray  # (pairs,)
    second: np.ndarray  # (pairs,)
    features: np.ndarray  # (pairs, FEATURES)


def gather_evidence(reports: Reports, index: WordIndex) -> Evidence:
    first, second = candidate_pairs(index.matrix, reports.days)
    words = np.sqrt(pair_products(index.matrix, first, second))
    # One for a day or so, then zero. That does not forbid: follow-ups come late, and dates err.
    apart = (reports.days[first] - reports.days[second]) / _DAYS
    same_days = np.nan_to_num(np.exp(-(apart**4)), nan=_UNDATED_CLOSENESS)
    meaning = words if reports.vectors is None else pair_products(reports.vectors, first, second)
    nearness = words + _MEANING_WEIGHT * meaning + _TIME_WEIGHT * same_days
    company = _same_company(index.size, first, second, nearness)
    between = _news_between(reports.days, first, second)
    return Evidence(first, second, np.column_stack([words, same_days, company, between]))


def _news_between(days: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How much else was published between two articles that are days apart, on a log scale.

    The more there was, the likelier it is that they are alike by chance. Days alone would not
    tell: a month is long in a daily harvest, and nothing in a thin archive.
    """
    timeline = np.sort(days)
    earlier, later = np.minimum(days[first], days[second]), np.maximum(days[first], days[second])
    count = np.searchsorted(timeline, later) - np.searchsorted(timeline, earlier + _DAYS)
    return np.log1p((np.maximum(count, 0) / _FEW_ARTICLES) ** 2)


def _same_company(
    size: int, first: np.ndarray, second: np.ndarray, nearness: np.ndarray
) -> np.ndarray:
    """How far the two articles have the same nearest neighbours, each other included.

    Nearness is taken against each article's own nearest. So the bar is high in a running affair
    that makes news every day, and low for a subject that came up once.
    """
    rows, columns = np.concatenate([first, second]), np.concatenate([second, first])
    nearness, nearest = np.tile(nearness, 2), np.full(size, _LEAST_NEAREST)
    np.maximum.at(nearest, rows, nearness)
    weights = np.exp(_SHARPNESS * (nearness - nearest[rows]))
    company = sparse.csr_array((weights, (rows, columns)), (size, size)) + sparse.eye_array(size)
    return pair_products(unit_rows(company), first, second)
