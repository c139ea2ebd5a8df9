"""Experiments: chosen models and values of K, run on the same comments."""

import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.utils import timezone

from models_core.text.language import UNKNOWN, language_name
from models_core.themes import catalogue
from topicsite import __version__
from topicsite.analysis.models.themes import ThemeExperiment, ThemeRun
from topicsite.analysis.results import digest
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.comments import (
    LoadedComments,
    choose_comments,
    comments_by_language,
    comments_version,
    load_comments,
)
from topicsite.support.errors import UserError
from topicsite.support.progress import Progress, silent

if TYPE_CHECKING:
    from models_core.themes.model import ThemeModel

FEWEST_COMMENTS = 10
MOST_COMMENTS = 50_000
MOST_RUNS = 30
WORDS = 10
_EXAMPLES = 3

# The comments of the running experiment, with the word vectors and teacher that its runs share.
_loaded: dict[int, LoadedComments] = {}


@transaction.atomic
def plan_experiment(
    scope: Scope,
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
    # The measures of a model mean nothing across languages, so it gets the main one.
    language, *others = comments_by_language(scope) or [UNKNOWN]
    if others:
        description += f", only those in {language_name(language)}"
    comment_ids = choose_comments(scope, language, limit, seed)
    if len(comment_ids) < FEWEST_COMMENTS:
        raise UserError(
            f"A comparison needs at least {FEWEST_COMMENTS} analysed, on-topic comments, "
            f"and this choice has {len(comment_ids)}."
        )
    fields = {
        "description": description,
        "selection": {name: limit for name, limit in scope.to_json().items() if limit},
        "language": language,
        "seed": seed,
        "comment_count": len(comment_ids),
        "comment_ids": comment_ids,
    }
    fingerprint = digest(
        scope, comments_version(scope), comment_ids, planned, seed, sweeps, __version__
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
            _loaded.clear()
    ThemeRun.objects.filter(pk=run_id).update(
        finished=timezone.now(), seconds=seconds, **_results(run, model, comments)
    )


def _comments_of(experiment: ThemeExperiment) -> LoadedComments:
    comments = load_comments(experiment.comment_ids, experiment.language)
    held = _loaded.get(experiment.pk)
    if held and (held.texts.texts, held.encoder) == (comments.texts.texts, comments.encoder):
        return held
    _loaded.clear()
    _loaded[experiment.pk] = comments
    return comments


def _results(run: ThemeRun, model: "ThemeModel", comments: LoadedComments) -> dict[str, Any]:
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
