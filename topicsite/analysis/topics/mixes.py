"""An article's leading topics and their shares, packed so that thousands load in one step."""

from collections.abc import Iterable

import numpy as np

from models_core.comparison.coverage import TOPICS_IN_A_MIX

_PART = np.dtype([("topic", "<i8"), ("share", "<f4")])


def pack_mixes(topic_ids: np.ndarray, shares: np.ndarray) -> list[bytes]:
    """Both are (articles, TOPICS_IN_A_MIX)."""
    mixes = np.empty(shares.shape, _PART)
    mixes["topic"], mixes["share"] = topic_ids, shares
    return [mix.tobytes() for mix in mixes]


def unpack_mixes(mixes: Iterable[bytes | memoryview]) -> np.ndarray:
    """(articles, topics), over the topics that occur."""
    parts = np.frombuffer(b"".join(mixes), _PART).reshape(-1, TOPICS_IN_A_MIX)
    article, place = np.nonzero(parts["share"])
    topics, column = np.unique(parts["topic"][article, place], return_inverse=True)
    shares = np.zeros((len(parts), len(topics)), np.float32)
    shares[article, column] = parts["share"][article, place]
    return shares
