"""Named features of a comment, and of its pairing with each sentence. Nothing here is learned.

To add one, return it from an extractor's `compare` and list it in training/feature_sets.py.
"""

from typing import NamedTuple

import numpy as np

Features = dict[str, np.ndarray]


class CommentFeatures(NamedTuple):
    by_sentence: Features  # each (sentences,)
    overall: dict[str, float]
    to_peers: np.ndarray | None = None  # (peers,): cosines
