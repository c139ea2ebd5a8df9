"""The phrases that set two sides' articles on one subject apart."""

import numpy as np


def log_odds(
    here: np.ndarray, of_here: float, there: np.ndarray, of_there: float, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's log-odds ratio between two samples, and its z-score: above 0 if commoner here.

    From Monroe, Colaresi and Quinn (2008). `here` and `there` count each term, of so many in all.
    `prior` is the informative Dirichlet prior: positive pseudo-counts in proportion to the terms'
    frequencies in a wider corpus. The larger their sum, the more a rare term is held near 0.
    """

    def logit(counts: np.ndarray, total: float) -> np.ndarray:
        return np.log((counts + prior) / np.maximum(total + prior.sum() - counts - prior, 1))

    ratio = logit(here, of_here) - logit(there, of_there)
    return ratio, ratio / np.sqrt(1 / (here + prior) + 1 / (there + prior))
