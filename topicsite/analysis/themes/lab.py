"""Experiments: chosen models and values of K, run on the same comments."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.utils import timezone

from models_core.themes import catalogue
from topicsite import __version__
from topicsite.analysis.models.themes import ThemeExperiment, ThemeRun
from topicsite.analysis.themes.selection import CommentSelection, digest
from topicsite.support.errors import UserError
from topicsite.support.progress import Progress, silent

if TYPE_CHECKING:
    from models_core.themes.model import ThemeModel
    from topicsite.analysis.themes.comments import LoadedComments

FEWEST_COMMENTS = 10
MOST_COMMENTS = 50_000
MOST_RUNS = 30
WORDS = 10
_EXAMPLES = 3

# The comments of the experiment in hand, with the word vectors and teacher that its runs share.
_in_hand: dict[int, "LoadedComments"] = {}


@transaction.atomic
def plan_experiment(
    selection: CommentSelection,
    description: str,
    *,
    methods: Sequence[str],
    k_values: Sequence[int],
    seed: int = 0,
    sweeps: int | None = None,
    limit: int = MOST_COMMENTS,
) -> ThemeExperiment:
    """Fixes the comments and lists the runs. `auto` also gets a run in which it chooses K.

    Runs are seeded, so the same request on the same comments gives the experiment already made.
    """
    from topicsite.analysis.themes.comments import choose_comments

    try:
        for method in methods:
            catalogue.check_available(method)
    except ValueError as error:
        raise UserError(str(error)) from error
    planned = [
        (method, k) for method in methods for k in [None] * (method == "auto") + list(k_values)
    ]
    if len(planned) > MOST_RUNS:
        raise UserError(f"That makes {len(planned)} runs; the most at a time is {MOST_RUNS}.")
    comment_ids, language = choose_comments(selection, limit, seed)
    if len(comment_ids) < FEWEST_COMMENTS:
        raise UserError(
            f"A comparison needs at least {FEWEST_COMMENTS} analysed, on-topic comments, "
            f"and this choice has {len(comment_ids)}."
        )
    limits = {name: value for name, value in asdict(selection).items() if value}
    fields = {
        "description": description,
        "selection": limits | {key: str(limits[key]) for key in limits.keys() & {"start", "end"}},
        "language": language,
        "seed": seed,
        "comment_count": len(comment_ids),
        "comment_ids": comment_ids,
    }
    fingerprint = digest(
        selection, selection.state(), comment_ids, planned, seed, sweeps, __version__
    )
    experiment, is_new = ThemeExperiment.objects.get_or_create(fields, fingerprint=fingerprint)
    if not is_new:
        return experiment
    for method, k in planned:
        # For `auto` a sweep is something else, of which two are right.
        experiment.runs.create(method=method, k=k, sweeps=None if method == "auto" else sweeps)
    return experiment


def run_model(run_id: int, progress: Progress = silent) -> None:
    run = ThemeRun.objects.select_related("experiment").filter(pk=run_id, finished=None).first()
    if run is None:
        return
    try:
        progress("Reading the comments", 0, 0)
        comments = _comments_of(run.experiment)
        model = catalogue.model_class(run.method)(
            run.k, seed=run.experiment.seed, sweeps=run.sweeps
        )
        comments.texts.terms  # noqa: B018  Tokenised before the clock starts, as for later runs.
        started = time.perf_counter()
        model.fit(comments.texts, partial(progress, f"Fitting {run}"))
        seconds = time.perf_counter() - started
    except ValueError as error:
        raise UserError(str(error)) from error
    finally:
        if not run.experiment.runs.filter(pk__gt=run.pk, finished=None).exists():
            _in_hand.clear()
    ThemeRun.objects.filter(pk=run_id).update(
        finished=timezone.now(), seconds=seconds, **_results(run, model, comments)
    )


def _comments_of(experiment: ThemeExperiment) -> "LoadedComments":
    from topicsite.analysis.themes.comments import load_comments

    comments = load_comments(experiment.comment_ids, experiment.language)
    held = _in_hand.get(experiment.pk)
    if held and (held.texts.texts, held.encoder) == (comments.texts.texts, comments.encoder):
        return held
    _in_hand.clear()
    _in_hand[experiment.pk] = comments
    return comments


def _results(run: ThemeRun, model: "ThemeModel", comments: "LoadedComments") -> dict[str, Any]:
    from models_core.themes.measures import measure

    themes = [
        {"words": words, "size": len(rows), "examples": [comments.ids[r] for r in rows[:_EXAMPLES]]}
        for words, rows in zip(
            model.topic_words(WORDS), model.typical_texts(len(comments.ids)), strict=True
        )
    ]
    return {
        "themes": themes,
        "measures": measure(model.topic_words(WORDS), comments.texts),
        "assignments": [
            [pk, theme if theme >= 0 else None]
            for pk, theme in zip(comments.ids, model.assignments_.tolist(), strict=True)
        ],
        "settings": {
            "sweeps": model.sweeps,
            "threads": model.threads,
            "comments": len(comments.ids),
            "vocabulary": len(model.vocabulary_),
            "encoder": comments.encoder if catalogue.METHODS[run.method].reads_vectors else "",
            "version": __version__,
        },
    }
