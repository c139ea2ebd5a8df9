"""Fits a judge: its weights, and thresholds chosen on comments that the weights did not see."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models_core.alignment.judge import Judge, Ranking, Weights, chance, rival_scores, weigh
from models_core.alignment.training import hiding
from models_core.alignment.training.directions import fit_comment_directions, fit_quotable
from models_core.alignment.training.examples import LABELS
from models_core.alignment.training.lessons import Lesson, Pool, pool
from models_core.alignment.training.recipes import Recipe
from models_core.alignment.training.regression import fit_logistic, fit_weights, softmax_loss

_RANK_PENALTY, _SPECIFIC_PENALTY, _FURTHER_PENALTY = 8, 15, 5
_LABELLED_LINK_COUNT = 3
_FURTHER_DISCOUNT = 0.6


def fit_judge(recipe: Recipe, lessons: Sequence[Lesson]) -> Judge:
    kinds_seen = {answer.kind for lesson in lessons for answer in lesson.answers}
    if missing := sorted({*LABELS, "stray", "spam"} - kinds_seen):
        raise ValueError(f"The answers have no comment of these kinds: {', '.join(missing)}.")
    directions = None
    if recipe.encoder:
        directions = fit_comment_directions([each for each in lessons if not each.hardship])
        lessons = [each._replace(evidence=directions.describe(each.evidence)) for each in lessons]
    hard = [each for each in lessons if each.hardship]
    lessons = [each for each in lessons if not each.hardship]
    table = pool(lessons)

    kinds = table.kinds[table.answered]
    counts = np.where(kinds == "specific", _LABELLED_LINK_COUNT, 1)
    # Where one quotation was cut out and another is left, the one left is not a wrong answer.
    misleading = (kinds == "quoted") & table.by_candidate["is_quoted"].any(axis=1)
    rows = table.wanted.any(axis=1) & ~misleading
    loss = softmax_loss(table.wanted[rows], counts[rows], table.padding[rows])
    rank = fit_weights(table.by_candidate, recipe.names("rank"), rows, loss, _RANK_PENALTY)
    scores = weigh(rank, table.by_candidate) + table.padding
    if directions and "quotable" in rank:
        # Fitted last and on its own: it has 384 weights, and is known by heart on these threads.
        directions = replace(directions, quotable=fit_quotable(lessons, table, scores))
        rank["quotable"] = 1.0
    rivals = rival_scores(scores)
    usual_rival = float(np.median(rivals[np.isfinite(rivals)]))
    ranking = Ranking.of(scores, table.candidates, table.by_candidate, usual_rival)

    specific, further, specific_above = _fit_links(recipe, table, ranking)
    off_topic, unseen = hiding.fit_off_topic(recipe, table)
    limits = hiding.limits(unseen)
    return Judge(
        recipe.shortlist,
        rank,
        usual_rival,
        specific,
        further,
        off_topic,
        specific_above,
        further_above=specific_above * _FURTHER_DISCOUNT,
        hide_above=limits,
        warily_hide_above=hiding.limits(unseen, hiding.WARINESS),
        caution=hiding.fit_caution(off_topic, limits, hard),
        directions=directions,
    )


def _fit_links(recipe: Recipe, table: Pool, ranking: Ranking) -> tuple[Weights, Weights, float]:
    kinds = table.kinds[table.answered]
    is_specific, labelled = kinds == "specific", np.isin(kinds, LABELS)
    features = {n: values[table.answered] for n, values in table.overall.items()} | ranking.of_best
    specific = fit_logistic(
        features, recipe.names("specific"), is_specific, labelled, _SPECIFIC_PENALTY
    )
    rest = np.arange(table.wanted.shape[1]) != ranking.best[:, None]
    counts = is_specific[:, None] & rest & (table.candidates >= 0)
    further = fit_logistic(
        ranking.of_rest, recipe.names("further"), table.wanted, counts, _FURTHER_PENALTY
    )

    # With calibrated chances, F1 peaks at a threshold of half the peak, which is far steadier
    # than the place of the peak itself.
    chances = chance(weigh(specific, features))[labelled]
    right = np.cumsum(is_specific[labelled][np.argsort(-chances)])
    best_f1 = (2 * right / (np.arange(1, len(right) + 1) + is_specific.sum())).max()
    return specific, further, float(best_f1 / 2)
