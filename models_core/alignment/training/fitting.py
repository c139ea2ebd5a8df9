"""Fits a judge: its weights, and thresholds chosen on comments that the weights did not see."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models_core.alignment.evidence.context import Features
from models_core.alignment.judge import Judge, Ranking, Weights, chance, rival_scores, weigh
from models_core.alignment.training.directions import fit_comment_directions, fit_quotable
from models_core.alignment.training.examples import LABELS
from models_core.alignment.training.lessons import Lesson, Pool, pool
from models_core.alignment.training.recipes import Recipe
from models_core.alignment.training.regression import fit_weights, logistic_loss, softmax_loss

# The share of on-topic comments that may be hidden in all, and by the two models that go first.
# The promise is 5%: the rest is room for a new sample to differ.
HIDDEN_SHARES = {"spam": 0.004, "stray": 0.022, "drift": 0.04}
_WARINESS = 0.5
_PENALTIES = {"rank": 8, "specific": 15, "further": 5, "drift": 8, "stray": 2, "spam": 2}
_LABELLED_LINK_COUNT = 3
_INNER_FOLDS = 4
_FURTHER_DISCOUNT = 0.6


def fit_judge(recipe: Recipe, lessons: Sequence[Lesson]) -> Judge:
    kinds_seen = {answer.kind for lesson in lessons for answer in lesson.answers}
    if missing := sorted({*LABELS, "stray", "spam"} - kinds_seen):
        raise ValueError(f"The answers have no comment of these kinds: {', '.join(missing)}.")
    directions = None
    if recipe.encoder:
        directions = fit_comment_directions(lessons)
        lessons = [Lesson(directions.describe(evidence), answers) for evidence, answers in lessons]
    table = pool(lessons)

    kinds = table.kinds[table.answered]
    counts = np.where(kinds == "specific", _LABELLED_LINK_COUNT, 1)
    # Where one quotation was cut out and another is left, the one left is not a wrong answer.
    misleading = (kinds == "quoted") & table.by_candidate["is_quoted"].any(axis=1)
    rows = table.wanted.any(axis=1) & ~misleading
    loss = softmax_loss(table.wanted[rows], counts[rows], table.padding[rows])
    rank = fit_weights(table.by_candidate, recipe.names("rank"), rows, loss, _PENALTIES["rank"])
    scores = weigh(rank, table.by_candidate) + table.padding
    if directions and "quotable" in rank:
        # Fitted last and on its own: it has 384 weights, and is known by heart on these threads.
        directions = replace(directions, quotable=fit_quotable(lessons, table, scores))
        rank["quotable"] = 1.0
    rivals = rival_scores(scores)
    usual_rival = float(np.median(rivals[np.isfinite(rivals)]))
    ranking = Ranking.of(scores, table.candidates, table.by_candidate, usual_rival)

    specific, further, specific_above = _fit_links(recipe, table, ranking)
    off_topic, unseen = _fit_off_topic(recipe, table)
    return Judge(
        recipe.shortlist,
        rank,
        usual_rival,
        specific,
        further,
        off_topic,
        specific_above,
        further_above=specific_above * _FURTHER_DISCOUNT,
        hide_above=_limits(unseen, 1),
        warily_hide_above=_limits(unseen, _WARINESS),
        directions=directions,
    )


def _fit_links(recipe: Recipe, table: Pool, ranking: Ranking) -> tuple[Weights, Weights, float]:
    kinds = table.kinds[table.answered]
    is_specific, labelled = kinds == "specific", np.isin(kinds, LABELS)
    features = {n: values[table.answered] for n, values in table.overall.items()} | ranking.of_best
    specific = _fit(recipe, "specific", features, is_specific, labelled)
    rest = np.arange(table.wanted.shape[1]) != ranking.best[:, None]
    counts = is_specific[:, None] & rest & (table.candidates >= 0)
    further = _fit(recipe, "further", ranking.of_rest, table.wanted, counts)

    # With calibrated chances, F1 peaks at a threshold of half the peak, which is far steadier
    # than the place of the peak itself.
    chances = chance(weigh(specific, features))[labelled]
    right = np.cumsum(is_specific[labelled][np.argsort(-chances)])
    best_f1 = (2 * right / (np.arange(1, len(right) + 1) + is_specific.sum())).max()
    return specific, further, float(best_f1 / 2)


def _fit_off_topic(recipe: Recipe, table: Pool) -> tuple[dict[str, Weights], Features]:
    """Each way's weights, and its held-out scores on the comments labelled on-topic."""
    labelled, on_topic = table.of_kind(*LABELS), table.of_kind("specific", "general")
    drifted = table.of_kind("irrelevant")
    weights = {"drift": _fit(recipe, "drift", table.overall, drifted, labelled)}
    drift = weigh(weights["drift"], table.overall)
    # An unlabelled real comment counts against the planted ones as far as it seems on-topic.
    real = on_topic + table.of_kind("unknown", "quoted") * chance(-drift)
    for way in ("stray", "spam"):
        planted = table.of_kind(way)
        weights[way] = _fit(recipe, way, table.overall, planted, real + planted)

    # The labelled comments hardly weigh in those two, but they are all that drift is fitted on.
    folds = np.unique(table.threads * labelled, return_inverse=True)[1] % _INNER_FOLDS
    for fold in range(_INNER_FOLDS):
        held_out = _fit(recipe, "drift", table.overall, drifted, labelled & (folds != fold))
        drift[folds == fold] = weigh(held_out, table.overall)[folds == fold]
    scores = {way: weigh(weights[way], table.overall) for way in weights} | {"drift": drift}
    return weights, {way: values[on_topic] for way, values in scores.items()}


def _limits(on_topic: Features, wariness: float) -> dict[str, float]:
    limits = {}
    hidden = np.zeros(len(on_topic["drift"]), bool)
    for way, share in HIDDEN_SHARES.items():
        highest_first = np.sort(on_topic[way][~hidden])[::-1]
        room = max(int(wariness * share * len(hidden)) - hidden.sum(), 0)
        limits[way] = float(highest_first[room])
        hidden |= on_topic[way] > limits[way]
    return limits


def _fit(
    recipe: Recipe, question: str, features: Features, wanted: np.ndarray, counts: np.ndarray
) -> Weights:
    rows = counts > 0
    loss = logistic_loss(wanted[rows], counts[rows].astype(float))
    return fit_weights(features, recipe.names(question), rows, loss, _PENALTIES[question])
