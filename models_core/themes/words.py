"""The words that set a cluster of texts apart."""

import numpy as np
from scipy.sparse import csr_array

from models_core.themes.geometry import membership


def distinctive_words(counts: csr_array, labels: np.ndarray, clusters: int) -> np.ndarray:
    """(clusters, vocabulary): the share of its texts that have a word × the log of the lift."""
    members = membership(labels, clusters)
    inside = (members @ counts.sign()).toarray()
    sizes = members.sum(axis=1)[:, None]
    share = inside / np.maximum(sizes, 1)
    elsewhere = (inside.sum(axis=0) - inside + 1) / (sizes.sum() - sizes + 1)
    return share * np.log1p(share / elsewhere)
