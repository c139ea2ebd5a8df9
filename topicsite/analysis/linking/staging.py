"""Links the articles that are out of date, and keeps the results out of sight until published."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from models_core.alignment.thread import ThreadReading
from topicsite.analysis.encoding import is_missing, is_switched_off
from topicsite.analysis.linking.backgrounds import encoder_for, linker_for
from topicsite.analysis.linking.locks import lock_articles, lock_outlets
from topicsite.analysis.linking.threads import StoredThread, analysable_articles, load_threads
from topicsite.analysis.linking.verdicts import StoredVerdict
from topicsite.analysis.models.linking import CommentVector, FittedBackground, StagedAnalysis
from topicsite.analysis.vectors import pack
from topicsite.corpus.models import Article, Comment
from topicsite.support.bulk import insert_rows

# In comments. Small enough to share out among workers and to lose little to a crash.
_LARGEST_BATCH, _SMALLEST_BATCH = 1000, 250
_ARTICLE_SIZE = 10


def outdated_batches() -> list[list[int]]:
    """The batches shrink towards the end, so that workers finish together."""
    sizes = {pk: comments + _ARTICLE_SIZE for pk, comments in _outdated()}
    left, room = sum(sizes.values()), 0
    batches: list[list[int]] = []
    for pk in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if room <= 0:
            batches.append([])
            room = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, left // 4))
        batches[-1].append(pk)
        room -= sizes[pk]
        left -= sizes[pk]
    return batches


def stage_readings(
    article_ids: Sequence[int], article_done: Callable[[], None], guard: Callable[[], None]
) -> None:
    by_language = defaultdict(list)
    # Asked again, since this worker may lack an encoder that the one who made the batch has.
    linkable = set(_linkable().filter(pk__in=article_ids).values_list("pk", flat=True))
    for stored in load_threads([pk for pk in article_ids if pk in linkable]):
        by_language[stored.thread.language].append(stored)
    for language, threads in by_language.items():
        if (found := linker_for(language)) is None:
            continue  # The language arrived after this analysis began; the next one has it.
        number, linker = found
        encoder = linker.encoder.name if linker.encoder else ""
        results = []
        for stored, reading in zip(threads, linker.link([t.thread for t in threads]), strict=True):
            results.append((stored, reading))
            article_done()
        with transaction.atomic():
            lock_outlets()
            _stage(results, number, encoder)
            guard()


def _linkable() -> QuerySet[Article]:
    """While the encoder is missing, threads that it has read wait for it."""
    if settings.LINKER == "default" and is_missing():
        encoded = CommentVector.objects.filter(comment__article=OuterRef("pk"))
        return analysable_articles().exclude(Exists(encoded))
    return analysable_articles()


def _outdated() -> Iterator[tuple[int, int]]:
    """Each article with neither a current reading nor a staged one, and its comment count."""
    for number, language in FittedBackground.objects.values_list("pk", "language"):
        articles = _linkable().filter(language=language)
        current = _is_current("analysis", number, language)
        current |= _is_current("stagedanalysis", number, language)
        outdated = articles.exclude(pk__in=Article.objects.filter(current).values("pk"))
        yield from outdated.order_by("pk").values_list("pk", "comment_count")


def _is_current(relation: str, background_number: int, language: str) -> Q:
    def having(**fields: Any) -> Q:
        return Q(**{f"{relation}__{name}": value for name, value in fields.items()})

    current = having(revision=F("revision"), background_number=background_number)
    if encoder := encoder_for(language):
        return current & (having(encoder=encoder.name) | Q(comment_count=0))
    return current & having(encoder="") if is_switched_off() else current


def _stage(results: list[tuple[StoredThread, ThreadReading]], number: int, encoder: str) -> None:
    article_ids = [stored.article_id for stored, _ in results]
    alive = set(lock_articles(article_ids))
    StagedAnalysis.objects.filter(pk__in=article_ids).delete()
    StagedAnalysis.objects.bulk_create(
        StagedAnalysis(
            article_id=stored.article_id,
            revision=stored.revision,
            background_number=number,
            encoder=encoder,
            result=_by_primary_key(stored, reading),
        )
        for stored, reading in results
        if stored.article_id in alive
    )

    # Vectors are no result in themselves, so they need not lengthen the publishing transaction.
    comments = set(Comment.objects.filter(article__in=article_ids).values_list("pk", flat=True))
    CommentVector.objects.filter(comment__article__in=article_ids).delete()
    vectors = (
        (pk, pack(vector))
        for stored, reading in results
        if reading.comment_vectors is not None
        for pk, vector in zip(stored.comment_ids, reading.comment_vectors, strict=True)
        if pk in comments
    )
    insert_rows(CommentVector, ["comment", "data"], vectors)


def _by_primary_key(stored: StoredThread, reading: ThreadReading) -> dict[str, Any]:
    sentence_ids = stored.sentence_ids
    subject_of = {
        comment: number
        for number, subject in enumerate(reading.subjects)
        for comment in subject.comments
    }
    return {
        "model": reading.model,
        "subjects": [
            {"words": subject.words, "sentences": [sentence_ids[at] for at in subject.sentences]}
            for subject in reading.subjects
        ],
        "comments": stored.comment_ids,
        "verdicts": [
            StoredVerdict(
                verdict.label,
                round(float(verdict.relevance), 4),
                verdict.reason,
                None if verdict.nearest is None else sentence_ids[verdict.nearest],
                subject_of.get(position),
                [(sentence_ids[at], round(float(score), 4)) for at, score in verdict.links],
            )
            for position, verdict in enumerate(reading.verdicts)
        ],
    }
