"""Remove what deleted records leave in results, logs and files.

Each step compares a copy with what is stored now, so none needs the deleted text, and all can be
repeated. A job is queued before anything is deleted. It is dropped if the erasure leaves nothing,
and otherwise finishes the work: after a crash, a Stop or a long download.
"""

import re
from collections.abc import Iterator
from functools import cache

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import CharField, Q
from django.db.models.functions import Cast
from django.utils import timezone

from models_core.text.language import detect_language
from models_core.text.tokens import terms, words
from scraping.files.scratch import remove_abandoned
from topicsite.analysis import pipeline
from topicsite.analysis.linking.linkers import forget_unused_terms
from topicsite.analysis.linking.overlay import forget_unmade_points
from topicsite.analysis.models.stories import Story
from topicsite.analysis.models.themes import ThemeExperiment
from topicsite.analysis.models.topics import Topic, TopicPeriod, TopicSnapshot
from topicsite.analysis.results import forget_results
from topicsite.analysis.topics.labels import leading_phrases
from topicsite.corpus.importing.uploads import forget_old_uploads
from topicsite.corpus.models import Article, Comment, UploadPiece
from topicsite.corpus.search import forget_deleted_text, is_in_an_article
from topicsite.jobs.models import Job
from topicsite.jobs.queue import add_job
from topicsite.jobs.registry import KINDS
from topicsite.maintenance.compaction import compact, wait_for_readers
from topicsite.support.bulk import batched
from topicsite.support.progress import Progress

_KIND = "remove_traces"
_READER = "a download or another reader of the database has finished"
_QUOTED = re.compile(r"(?<=“).*(?=”)", re.DOTALL)


def plan(*, of_articles: bool) -> None:
    """Call it before deleting."""
    job = add_job(_KIND, {"of_articles": of_articles})
    Job.objects.filter(pk=job.pk).update(created_at=timezone.now())


def remove_planned(progress: Progress) -> str:
    """Do now what the queued jobs would. Says what is left, or gives "" if nothing is."""
    planned = Job.objects.filter(kind=_KIND, state=Job.State.QUEUED)
    jobs = list(planned.order_by("created_at"))
    if not jobs:
        return ""
    of_articles = any(job.arguments["of_articles"] for job in jobs)
    if left := remove(jobs[-1], of_articles, progress, as_far_as_possible=True):
        planned.update(error=left)
        return f"{left} A worker then removes them by itself, as does `topicsite prune`"
    planned.delete()
    return ""


def remove(
    job: Job, of_articles: bool, progress: Progress, as_far_as_possible: bool = False
) -> str:
    """Says what it has to wait for, or gives "" if no trace is left."""
    progress("Removing traces", 0, 0)
    forget_old_uploads()
    awaited = list(_awaited(job))
    if as_far_as_possible or not awaited:
        if of_articles:
            _renew_topics_and_stories(progress)
            _retitle_jobs()
        progress("Removing traces", 0, 0)
        forget_unused_terms()
        forget_unmade_points()
        for pk in list(ThemeExperiment.objects.values_list("pk", flat=True)):
            _clean_experiment(ThemeExperiment.objects.get(pk=pk), of_articles)
        _clean_admin_history()
        forget_results()
        forget_deleted_text()
        remove_abandoned()
        remove_abandoned(settings.DATA_DIR)
        progress("Compacting the database", 0, 0)
        if _READER not in awaited and not compact():
            awaited.append(_READER)
    return f"Traces of deleted records remain until {' and '.join(awaited)}." if awaited else ""


def _awaited(job: Job) -> Iterator[str]:
    """What may still hold the deleted text, and is someone else's work."""
    if UploadPiece.objects.filter(upload__uploaded_at__lt=job.created_at).exists():
        yield "waiting uploads are imported, discarded or a day old"
    if Job.objects.running().filter(kind="theme_run", started_at__lt=job.created_at).exists():
        yield "a running theme model has finished"
    if not wait_for_readers():
        yield _READER


def _renew_topics_and_stories(progress: Progress) -> None:
    if TopicPeriod.objects.exists() or Story.objects.exists():
        pipeline.finish(progress)
    # A named topic that has lost its articles keeps words by which to recognise it.
    is_used = cache(is_in_an_article)
    for snapshot in TopicSnapshot.objects.filter(period=None):
        snapshot.phrases = list(filter(is_used, snapshot.phrases))
        snapshot.terms = list(filter(is_used, snapshot.terms))
        snapshot.signature = {t: weight for t, weight in snapshot.signature.items() if is_used(t)}
        snapshot.save() if snapshot.signature else snapshot.delete()
        left = TopicSnapshot.objects.filter(topic=snapshot.topic_id).order_by("pk")
        Topic.objects.filter(pk=snapshot.topic_id).update(words=leading_phrases(left))


def _retitle_jobs() -> None:
    for job in Job.objects.filter(kind="scrape_article").only("kind", "arguments"):
        if not Article.objects.filter(pk=job.arguments["article_id"]).exists():
            Job.objects.filter(pk=job.pk).update(title=KINDS[job.kind].describe(job.arguments))


def _clean_experiment(experiment: ThemeExperiment, of_articles: bool) -> None:
    quoted = _QUOTED.search(experiment.description)
    if of_articles and quoted and not _is_still_a_name(quoted[0], experiment.selection):
        experiment.description = _QUOTED.sub("deleted", experiment.description)
        experiment.save(update_fields=["description"])

    runs = list(experiment.runs.exclude(finished=None).only("themes", "experiment"))
    unused = {word for run in runs for theme in run.themes for word in theme["words"]}
    for batch in batched(experiment.comment_ids):
        for text in Comment.objects.filter(pk__in=batch).values_list("text", flat=True):
            unused.difference_update(terms(text, detect_language(text, experiment.language)))
        if not unused:
            return
    for run in runs:
        for theme in run.themes:
            theme["words"] = [word for word in theme["words"] if word not in unused]
        run.save(update_fields=["themes"])


def _is_still_a_name(name: str, selection: dict[str, object]) -> bool:
    if "article" in selection or "story" in selection:
        return Article.objects.filter(Q(pk=selection.get("article")) | Q(title=name)).exists()
    return Topic.objects.filter(name=name).exists() or all(map(is_in_an_article, words(name)))


def _clean_admin_history() -> None:
    for kind in ContentType.objects.filter(app_label="corpus", logentry__isnull=False).distinct():
        if table := kind.model_class():
            stored = table._base_manager.values_list(Cast("pk", CharField()))
            LogEntry.objects.filter(content_type=kind).exclude(object_id__in=stored).delete()
