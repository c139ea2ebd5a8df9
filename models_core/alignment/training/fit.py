"""Fits a classifier: its weights, projections, and thresholds chosen on held-out comments."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from models_core.alignment.classifier import (
    Classifier,
    Projections,
    Ranking,
    Weights,
    baseline_scores,
    score,
    sigmoid,
)
from models_core.alignment.features import Features
from models_core.alignment.features.extract import ThreadFeatures, Vectors
from models_core.alignment.training.data import LABELS
from models_core.alignment.training.examples import Dataset, TrainingExample, stack_examples
from models_core.alignment.training.feature_sets import FeatureSet
from models_core.alignment.training.regression import (
    fit_logistic,
    fit_weights,
    minimise,
    softmax_loss,
)
from models_core.text.tfidf import unit_rows

# The ridge penalty of each output.
_PENALTIES = {"rank": 8, "specific": 15, "secondary": 5, "drift": 8, "stray": 2, "spam": 2}
_LABELLED_LINK_WEIGHT = 3
_SECONDARY_DISCOUNT = 0.6

# The cumulative share of on-topic comments that may be hidden, as each model is applied in turn.
# The aim is 5% at most: the rest is room for a new sample to differ.
HIDDEN_SHARES = {"spam": 0.004, "stray": 0.029, "drift": 0.038}
_OTHER_LANGUAGE_BUDGET = 0.5
_HIDDEN_SHARE_AUGMENTED = 0.05
_INNER_FOLDS = 4

_STYLE_AXES = 6
_TOPICAL_RIDGE = 0.0003
_PROMOTIONAL_RIDGE = 0.01
_QUOTABLE_PENALTY = 4000


def fit_classifier(spec: FeatureSet, examples: Sequence[TrainingExample]) -> Classifier:
    kinds_seen = {answer.kind for example in examples for answer in example.answers}
    if missing := sorted({*LABELS, "stray", "spam"} - kinds_seen):
        raise ValueError(f"The answers have no comment of these kinds: {', '.join(missing)}.")
    projections = None
    if spec.encoder:
        projections = _fit_projections([each for each in examples if not each.augmentation])
        examples = [e._replace(features=projections.add_features(e.features)) for e in examples]
    cut_down = [each for each in examples if each.augmentation]
    examples = [each for each in examples if not each.augmentation]
    table = stack_examples(examples)

    kinds = table.kinds[table.answered]
    counts = np.where(kinds == "specific", _LABELLED_LINK_WEIGHT, 1)
    # Where one quotation was cut out and another is left, the one left is not a wrong answer.
    misleading = (kinds == "quoted") & table.by_candidate["is_quoted"].any(axis=1)
    rows = table.targets.any(axis=1) & ~misleading
    loss = softmax_loss(table.targets[rows], counts[rows], table.padding[rows])
    rank = fit_weights(table.by_candidate, spec.names("rank"), rows, loss, _PENALTIES["rank"])
    scores = score(rank, table.by_candidate) + table.padding
    if projections and "quotable" in rank:
        # Fitted last and on its own: with 384 weights it overfits these threads.
        projections = replace(projections, quotable=_fit_quotable(examples, table, scores))
        rank["quotable"] = 1.0
    baselines = baseline_scores(scores)
    default_baseline = float(np.median(baselines[np.isfinite(baselines)]))
    ranking = Ranking.of(scores, table.candidates, table.by_candidate, default_baseline)

    specific, secondary, specific_threshold = _fit_links(spec, table, ranking)
    off_topic, held_out_scores = _fit_off_topic(spec, table)
    thresholds = hide_thresholds(held_out_scores)
    return Classifier(
        spec.shortlist,
        rank,
        default_baseline,
        specific,
        secondary,
        off_topic,
        specific_threshold,
        secondary_threshold=specific_threshold * _SECONDARY_DISCOUNT,
        hide_thresholds=thresholds,
        other_language_thresholds=hide_thresholds(held_out_scores, _OTHER_LANGUAGE_BUDGET),
        threshold_shift=_fit_threshold_shift(off_topic, thresholds, cut_down),
        projections=projections,
    )


def _fit_output(
    spec: FeatureSet, output: str, features: Features, y: np.ndarray, weight: np.ndarray
) -> Weights:
    return fit_logistic(features, spec.names(output), y, weight, _PENALTIES[output])


def _fit_links(
    spec: FeatureSet, table: Dataset, ranking: Ranking
) -> tuple[Weights, Weights, float]:
    kinds = table.kinds[table.answered]
    is_specific, labelled = kinds == "specific", np.isin(kinds, LABELS)
    features = {n: values[table.answered] for n, values in table.overall.items()} | ranking.of_best
    specific = _fit_output(spec, "specific", features, is_specific, labelled)
    rest = np.arange(table.targets.shape[1]) != ranking.best[:, None]
    counts = is_specific[:, None] & rest & (table.candidates >= 0)
    secondary = _fit_output(spec, "secondary", ranking.of_rest, table.targets, counts)

    # With calibrated probabilities, F1 peaks at a threshold of half the peak, which is far steadier
    # than the place of the peak itself.
    probabilities = sigmoid(score(specific, features))[labelled]
    right = np.cumsum(is_specific[labelled][np.argsort(-probabilities)])
    best_f1 = (2 * right / (np.arange(1, len(right) + 1) + is_specific.sum())).max()
    return specific, secondary, float(best_f1 / 2)


def _fit_off_topic(spec: FeatureSet, table: Dataset) -> tuple[dict[str, Weights], Features]:
    """Each off-topic model's weights, and its held-out scores on the comments labelled on-topic."""
    labelled, on_topic = table.of_kind(*LABELS), table.of_kind("specific", "general")
    fit_drift = partial(_fit_output, spec, "drift", table.overall, table.of_kind("irrelevant"))
    weights = {"drift": fit_drift(labelled)}
    drift = score(weights["drift"], table.overall)
    # An unlabelled real comment counts against the planted ones as far as it seems on-topic.
    real = on_topic + table.of_kind("unknown", "quoted") * sigmoid(-drift)
    for kind in ("stray", "spam"):
        planted = table.of_kind(kind)
        weights[kind] = _fit_output(spec, kind, table.overall, planted, real + planted)

    # The labelled comments matter little to those two, but drift is fitted on them alone.
    folds = np.unique(table.threads * labelled, return_inverse=True)[1] % _INNER_FOLDS
    for fold in range(_INNER_FOLDS):
        held_out = folds == fold
        drift[held_out] = score(fit_drift(labelled & ~held_out), table.overall)[held_out]
    scores = {kind: score(weights[kind], table.overall) for kind in weights} | {"drift": drift}
    return weights, {kind: values[on_topic] for kind, values in scores.items()}


def hide_thresholds(on_topic: Features, budget: float = 1) -> dict[str, float]:
    """The thresholds that hide `budget` times HIDDEN_SHARES of these on-topic scores."""
    found = {}
    hidden = np.zeros(len(on_topic["drift"]), bool)
    for kind, share in HIDDEN_SHARES.items():
        highest_first = np.sort(on_topic[kind][~hidden])[::-1]
        room = max(int(budget * share * len(hidden)) - hidden.sum(), 0)
        found[kind] = float(highest_first[room])
        hidden |= on_topic[kind] > found[kind]
    return found


def _fit_threshold_shift(
    off_topic: dict[str, Weights], thresholds: dict[str, float], examples: Sequence[TrainingExample]
) -> Weights:
    """For each augmentation, the least rise in the thresholds that keeps it within budget."""
    shifts = {}
    for augmentation in sorted({str(example.augmentation) for example in examples}):
        table = stack_examples([each for each in examples if each.augmentation == augmentation])
        excesses = [score(off_topic[kind], table.overall) - thresholds[kind] for kind in off_topic]
        rows = table.of_kind("specific", "general") & (table.overall[augmentation] > 0)
        needed = np.max(excesses, axis=0)[rows] / table.overall[augmentation][rows]
        shifts[augmentation] = max(float(np.quantile(needed, 1 - _HIDDEN_SHARE_AUGMENTED)), 0.0)
    return shifts


def _fit_projections(examples: Sequence[TrainingExample]) -> Projections:
    """All but `quotable`, which is left at zero."""
    threads, fits, spam = [], [], []
    for features, answers, _ in examples:
        real = [answer.kind not in ("stray", "spam") for answer in answers]
        spam.append(_vectors(features).comments[[answer.kind == "spam" for answer in answers]])
        if any(real):
            threads.append(_vectors(features).comments[real])
            fits.append(features.overall["with_peers"][real])
    within = np.concatenate([comments - comments.mean(axis=0) for comments in threads])
    style_axes = np.linalg.eigh(within.T @ within).eigenvectors[:, -_STYLE_AXES:].T
    comments, fit = np.concatenate(threads), np.concatenate(fits)
    centre = comments.mean(axis=0)
    comments -= centre
    covariance, identity = comments.T @ comments / len(fit), np.eye(len(centre), dtype=np.float32)
    towards_fit = comments.T @ (fit - fit.mean()).astype(np.float32) / len(fit)
    towards_spam = np.concatenate(spam).mean(axis=0) - centre
    topical = np.linalg.solve(covariance + _TOPICAL_RIDGE * identity, towards_fit)
    promotional = np.linalg.solve(covariance + _PROMOTIONAL_RIDGE * identity, towards_spam)
    return Projections(centre, style_axes, topical, unit_rows(promotional), np.zeros_like(centre))


def _fit_quotable(
    examples: Sequence[TrainingExample], table: Dataset, scores: np.ndarray
) -> np.ndarray:
    """What the sentences' own vectors add to `scores`, where a quotation was cut out."""
    rows = table.targets.any(axis=1) & table.of_kind("quoted")[table.answered]
    threads, vectors = table.threads[table.answered][rows], []
    for thread, candidates in zip(threads, table.candidates[rows], strict=True):
        sentences = _vectors(examples[thread].features).sentences
        vectors.append(sentences[candidates] - sentences.mean(axis=0))
    loss = softmax_loss(table.targets[rows], np.ones(rows.sum()), scores[rows])
    return minimise(np.array(vectors), loss, _QUOTABLE_PENALTY)[1].astype(np.float32)


def _vectors(features: ThreadFeatures) -> Vectors:
    assert features.vectors, "projections need the encoder's vectors"
    return features.vectors
