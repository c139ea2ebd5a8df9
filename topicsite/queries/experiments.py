"""An experiment's runs, for its page and its downloads."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from models_core.themes.catalogue import METHODS
from topicsite.analysis.models.themes import ThemeExperiment, ThemeRun
from topicsite.corpus.models import Comment
from topicsite.jobs.models import Job
from topicsite.support.bulk import batched
from topicsite.support.tables import Row

MEASURES = ["npmi", "umass", "uniqueness", "diversity", "word_frequency"]
_SETTINGS = ["sweeps", "threads", "comments", "vocabulary", "encoder", "version"]
_WHICH_RUN = ["run", "method", "k", "seed"]
RUN_COLUMNS = [*_WHICH_RUN, "themes", *MEASURES, "seconds", *_SETTINGS, "language", "selection"]
THEME_COLUMNS = [*_WHICH_RUN, "theme", "size", "words", "examples"]
ASSIGNMENT_COLUMNS = [*_WHICH_RUN, "outlet", "article", "id", "theme"]


class ShownRun(NamedTuple):
    run: ThemeRun
    title: str
    job: Job | None  # its latest, until the run has finished
    measures: list[tuple[float | None, bool]]  # each with whether it is the best at this K


def shown_runs(experiment: ThemeExperiment) -> list[ShownRun]:
    runs = list(experiment.runs.defer("assignments"))
    waiting = [run.pk for run in runs if not run.finished]
    asked = Job.objects.filter(kind="theme_run", arguments__run_id__in=waiting).order_by("pk")
    jobs = {job.arguments["run_id"]: job for job in asked}
    return [
        ShownRun(
            run,
            METHODS[run.method].title,
            jobs.get(run.pk),
            [(run.measures.get(name), _is_best(run, runs, name)) for name in MEASURES],
        )
        for run in sorted(runs, key=lambda run: run.k or 0)
    ]


def _is_best(run: ThemeRun, runs: list[ThemeRun], measure: str) -> bool:
    values = [other.measures.get(measure) for other in runs if other.k == run.k]
    rivals = [value for value in values if value is not None]
    if measure == "word_frequency" or len(rivals) < 2:
        return False
    return run.measures.get(measure) == max(rivals)


def remaining_comments(experiment: ThemeExperiment) -> set[int]:
    """The ids of those that have not been deleted since it was made."""
    ids = Comment.objects.values_list("pk", flat=True)
    return {pk for batch in batched(experiment.comment_ids) for pk in ids.filter(pk__in=batch)}


def themes_with_examples(run: ThemeRun, remaining: set[int]) -> list[dict[str, Any]]:
    """Largest first. Sizes and examples are of the remaining comments, as its downloads are."""
    members = defaultdict(list)
    for pk, number in run.assignments:
        if pk in remaining:
            members[number].append(pk)
    examples = []
    for number, theme in enumerate(run.themes):
        typical = [pk for pk in theme["examples"] if pk in remaining]
        examples.append(typical or members[number][:1])
    found = Comment.objects.in_bulk(list(chain(*examples)))
    themes = [
        theme
        | {"number": number, "size": len(members[number]), "examples": [found[pk] for pk in ids]}
        for number, (theme, ids) in enumerate(zip(run.themes, examples, strict=True))
    ]
    return sorted(themes, key=lambda theme: -theme["size"])


def run_rows(experiment: ThemeExperiment) -> Iterator[Row]:
    for run in _finished(experiment):
        yield {
            **_which(run),
            **run.measures,
            **run.settings,
            "themes": len(run.themes),
            "seconds": round(run.seconds or 0, 3),
            "language": experiment.language,
            "selection": experiment.selection,
        }


def theme_rows(experiment: ThemeExperiment) -> Iterator[Row]:
    remaining = remaining_comments(experiment)
    for run in _finished(experiment):
        for theme in themes_with_examples(run, remaining):
            examples = [comment.text for comment in theme["examples"]]
            yield _which(run) | theme | {"theme": theme["number"], "examples": examples}


def assignment_rows(experiment: ThemeExperiment) -> Iterator[Row]:
    sources = {
        pk: {"outlet": outlet, "article": article, "id": source_id}
        for batch in batched(experiment.comment_ids)
        for pk, outlet, article, source_id in Comment.objects.filter(pk__in=batch).values_list(
            "pk", "article__outlet__name", "article__source_id", "source_id"
        )
    }
    for run in _finished(experiment):
        for pk, theme in run.assignments:
            if pk in sources:
                yield _which(run) | sources[pk] | {"theme": theme}


def _finished(experiment: ThemeExperiment) -> Iterator[ThemeRun]:
    return experiment.runs.exclude(finished=None).iterator(chunk_size=1)


def _which(run: ThemeRun) -> dict[str, Any]:
    return {"run": run.pk, "method": run.method, "k": run.k, "seed": run.experiment.seed}
