"""Fits what decides that a comment is hidden, within a budget of good comments lost."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment.evidence.context import Features
from models_core.alignment.judge import Weights, chance, weigh
from models_core.alignment.training.examples import LABELS
from models_core.alignment.training.lessons import Lesson, Pool, pool
from models_core.alignment.training.recipes import Recipe
from models_core.alignment.training.regression import fit_logistic

# The share of on-topic comments that may be hidden once each model in turn has had its say.
# The aim is 5% at most: the rest is room for a new sample to differ.
HIDDEN_SHARES = {"spam": 0.004, "stray": 0.029, "drift": 0.038}
WARINESS = 0.5
_HIDDEN_IN_HARDSHIP = 0.05
_DRIFT_PENALTY, _PLANTED_PENALTY = 8, 2
_INNER_FOLDS = 4


def fit_off_topic(recipe: Recipe, table: Pool) -> tuple[dict[str, Weights], Features]:
    """Each way's weights, and its held-out scores on the comments labelled on-topic."""
    labelled, on_topic = table.of_kind(*LABELS), table.of_kind("specific", "general")
    drifted = table.of_kind("irrelevant")

    def fit_drift(rows: np.ndarray) -> Weights:
        return fit_logistic(table.overall, recipe.names("drift"), drifted, rows, _DRIFT_PENALTY)

    weights = {"drift": fit_drift(labelled)}
    drift = weigh(weights["drift"], table.overall)
    # An unlabelled real comment counts against the planted ones as far as it seems on-topic.
    real = on_topic + table.of_kind("unknown", "quoted") * chance(-drift)
    for way in ("stray", "spam"):
        planted, names = table.of_kind(way), recipe.names(way)
        weights[way] = fit_logistic(table.overall, names, planted, real + planted, _PLANTED_PENALTY)

    # The labelled comments hardly weigh in those two, but they are all that drift is fitted on.
    folds = np.unique(table.threads * labelled, return_inverse=True)[1] % _INNER_FOLDS
    for fold in range(_INNER_FOLDS):
        held_out = folds == fold
        drift[held_out] = weigh(fit_drift(labelled & ~held_out), table.overall)[held_out]
    scores = {way: weigh(weights[way], table.overall) for way in weights} | {"drift": drift}
    return weights, {way: values[on_topic] for way, values in scores.items()}


def limits(on_topic: Features, wariness: float = 1) -> dict[str, float]:
    found = {}
    hidden = np.zeros(len(on_topic["drift"]), bool)
    for way, share in HIDDEN_SHARES.items():
        highest_first = np.sort(on_topic[way][~hidden])[::-1]
        room = max(int(wariness * share * len(hidden)) - hidden.sum(), 0)
        found[way] = float(highest_first[room])
        hidden |= on_topic[way] > found[way]
    return found


def fit_caution(
    off_topic: dict[str, Weights], usual_limits: dict[str, float], lessons: Sequence[Lesson]
) -> Weights:
    """For each hardship, the least rise in the limits that keeps its threads within the budget."""
    caution = {}
    for hardship in sorted({str(lesson.hardship) for lesson in lessons}):
        table = pool([lesson for lesson in lessons if lesson.hardship == hardship])
        excesses = [weigh(off_topic[way], table.overall) - usual_limits[way] for way in off_topic]
        rows = table.of_kind("specific", "general") & (table.overall[hardship] > 0)
        needed = np.max(excesses, axis=0)[rows] / table.overall[hardship][rows]
        caution[hardship] = max(float(np.quantile(needed, 1 - _HIDDEN_IN_HARDSHIP)), 0.0)
    return caution
