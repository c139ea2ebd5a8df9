"""Ridge-penalised logistic and softmax regression, giving weights in the features' own units."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from models_core.alignment.evidence.context import Features
from models_core.alignment.judge import Weights, column

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From scores to the loss and its slope in each score."""


def logistic_loss(wanted: np.ndarray, counts: np.ndarray) -> Loss:
    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        value = counts @ (np.logaddexp(0, scores) - wanted * scores)
        return value, counts * (expit(scores) - wanted)

    return loss


def softmax_loss(wanted: np.ndarray, counts: np.ndarray, offsets: np.ndarray) -> Loss:
    """A choice among each row's candidates, where any wanted one is right."""

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(scores + offsets, axis=1)
        right = (chances * wanted).sum(axis=1, keepdims=True) + 1e-30
        slopes = counts[:, None] * (chances - chances * wanted / right)
        return -counts @ np.log(right[:, 0]), slopes

    return loss


def fit_logistic(
    features: Features, names: Sequence[str], wanted: np.ndarray, counts: np.ndarray, penalty: float
) -> Weights:
    """`counts` says how much each row counts; zero leaves it out."""
    rows = counts > 0
    loss = logistic_loss(wanted[rows], counts[rows].astype(float))
    return fit_weights(features, names, rows, loss, penalty)


def fit_weights(
    features: Features, names: Sequence[str], rows: np.ndarray, loss: Loss, penalty: float
) -> Weights:
    """Fits the named features, at the `rows` that the loss is about."""
    shape = next(iter(features.values())).shape
    table = np.stack([np.broadcast_to(column(features, n), shape)[rows] for n in names], axis=-1)
    bias, weights = minimise(table, loss, penalty)
    return {"bias": bias, **dict(zip(names, weights.tolist(), strict=True))}


def minimise(table: np.ndarray, loss: Loss, penalty: float) -> tuple[float, np.ndarray]:
    """The bias and the weights of the table's last axis. The penalty is on standardised ones."""
    flat = table.reshape(-1, table.shape[-1]).astype(np.float32)
    means, spreads = flat.mean(axis=0), flat.std(axis=0) + 1e-6
    flat = (flat - means) / spreads

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        bias, weights = point[0], point[1:]
        scores = (flat @ weights.astype(np.float32)).astype(float) + bias
        value, slopes = loss(scores.reshape(table.shape[:-1]))
        gradient = slopes.ravel().astype(np.float32) @ flat + penalty * weights
        return value + penalty / 2 * weights @ weights, np.r_[slopes.sum(), gradient]

    start = np.zeros(1 + flat.shape[1])
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x
    weights = found[1:] / spreads
    return float(found[0] - weights @ means), weights
