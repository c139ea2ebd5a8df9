"""Significance tests on counts."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_FEWEST_RECENT = 2
# In standard errors: a gain that chance gives about one time in ten.
_LEAST_RISE = 1.28


def rise_z_score(recent: int, of_recent: int, earlier: int, of_earlier: int) -> float:
    """How clearly a share has risen, by the pooled two-proportion z-test; 0 if it is not rising."""
    gain = recent / of_recent - earlier / of_earlier
    share = (recent + earlier) / (of_recent + of_earlier)
    error = (share * (1 - share) * (1 / of_recent + 1 / of_earlier)) ** 0.5
    return gain / error if recent >= _FEWEST_RECENT and gain > _LEAST_RISE * error else 0


def discoveries(p_values: ArrayLike, rate: float) -> NDArray[np.bool_]:
    """Which tests to report, so that on average at most `rate` of those reported are false.

    The Benjamini-Hochberg procedure. SciPy has it too, but pages call this and do not load SciPy.
    """
    p_values = np.asarray(p_values, dtype=float)
    ordered = np.sort(p_values, axis=None)
    passed = ordered[ordered <= rate * np.arange(1, ordered.size + 1) / ordered.size]
    return p_values <= passed[-1] if passed.size else np.zeros(p_values.shape, dtype=bool)
