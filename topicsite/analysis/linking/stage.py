"""Links the outdated articles, stages the results where no page looks, and publishes them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from models_core.alignment.thread import ThreadAnalysis
from scraping.placeholders import DELETED
from topicsite.analysis.encoding import encoder_name, is_missing, pack
from topicsite.analysis.linking.corrections import reattach
from topicsite.analysis.linking.linkers import encoder_for, linker_for, uses_encoder
from topicsite.analysis.linking.overlay import lay_over
from topicsite.analysis.linking.store import (
    Entry,
    StoredVerdict,
    insert_verdicts,
    lock_articles,
    lock_outlets,
    refresh_hotspots,
)
from topicsite.analysis.linking.threads import StoredThread, analysable_articles, load_threads
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import (
    ArticleAnalysis,
    CommentVector,
    FittedBackground,
    Highlight,
    Kind,
    Link,
    StagedAnalysis,
    Verdict,
)
from topicsite.analysis.models.llm import CloseReading
from topicsite.corpus.models import Article, Comment, Sentence
from topicsite.support.bulk import batched, insert_rows

# Sizes in comments. Small enough to share out among workers and to lose little to a crash.
_LARGEST_BATCH, _SMALLEST_BATCH = 1000, 250
_ARTICLE_SIZE = 10

_ARTICLES_AT_ONCE = 200
_HIGHLIGHT_FIELDS = ["comment", "article", "kind", "score", "start", "end", "checksum"]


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


def stage_analyses(
    article_ids: Sequence[int], article_done: Callable[[], None], guard: Callable[[], None]
) -> None:
    by_language = defaultdict(list)
    # Asked again, since this worker may lack an encoder that the one who made the batch has.
    linkable: set[int] = set()
    batch = Article.objects.filter(pk__in=article_ids)
    for language in set(batch.values_list("language", flat=True)):
        linkable.update((_linkable(language) & batch).values_list("pk", flat=True))
    for stored in load_threads([pk for pk in article_ids if pk in linkable]):
        by_language[stored.thread.language].append(stored)
    for language, threads in by_language.items():
        if (found := linker_for(language)) is None:
            continue  # The language arrived after this analysis began; the next one has it.
        number, linker = found
        encoder = linker.encoder.name if linker.encoder else ""
        results = []
        for stored, analysis in zip(threads, linker.link([t.thread for t in threads]), strict=True):
            results.append((stored, analysis))
            article_done()
        with transaction.atomic():
            lock_outlets()
            _stage(results, number, encoder)
            guard()


def _linkable(language: str) -> QuerySet[Article]:
    """While the encoder is missing, threads that it has encoded wait for it."""
    articles = analysable_articles().filter(language=language)
    if uses_encoder(language) and is_missing(language):
        encoded = CommentVector.objects.filter(comment__article=OuterRef("pk"))
        return articles.exclude(Exists(encoded))
    return articles


def _outdated() -> Iterator[tuple[int, int]]:
    """Each article with neither a current analysis nor a staged one, and its comment count."""
    for number, language in FittedBackground.objects.values_list("pk", "language"):
        articles = _linkable(language)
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
    return current if encoder_name(language) else current & having(encoder="")


def _stage(results: list[tuple[StoredThread, ThreadAnalysis]], number: int, encoder: str) -> None:
    article_ids = [stored.article_id for stored, _ in results]
    alive = set(lock_articles(article_ids))
    finished = CloseReading.objects.filter(article__in=article_ids).exclude(revision=None)
    readings = {reading.article_id: reading for reading in finished}
    StagedAnalysis.objects.filter(pk__in=article_ids).delete()
    StagedAnalysis.objects.bulk_create(
        StagedAnalysis(
            article_id=stored.article_id,
            revision=stored.revision,
            background_number=number,
            encoder=encoder,
            result=_result(stored, analysis, readings.get(stored.article_id)),
        )
        for stored, analysis in results
        if stored.article_id in alive
    )

    # Vectors are no result in themselves, so they need not lengthen the publishing transaction.
    comments = set(Comment.objects.filter(article__in=article_ids).values_list("pk", flat=True))
    CommentVector.objects.filter(comment__article__in=article_ids).delete()
    vectors = (
        (pk, pack(vector))
        for stored, analysis in results
        if analysis.comment_vectors is not None
        for pk, vector in zip(stored.comment_ids, analysis.comment_vectors, strict=True)
        if pk in comments
    )
    insert_rows(CommentVector, ["comment", "data"], vectors)


def _result(
    stored: StoredThread, analysis: ThreadAnalysis, reading: CloseReading | None
) -> dict[str, Any]:
    analysis, about = lay_over(stored, analysis, reading) if reading else (analysis, None)
    return _by_primary_key(stored, analysis) | {"reading": about}


def _by_primary_key(stored: StoredThread, analysis: ThreadAnalysis) -> dict[str, Any]:
    sentence_ids = stored.sentence_ids
    subject_of = {
        comment: number
        for number, subject in enumerate(analysis.subjects)
        for comment in subject.comments
    }
    point_of = {at: number for number, each in enumerate(analysis.points) for at in each.members}
    rank_of = {at: rank for each in analysis.points for rank, at in enumerate(each.members)}
    highlights: Sequence[Any] = analysis.highlights
    scores = [[round(float(each[kind].score), 4) for kind in Kind.values] for each in highlights]
    return {
        "model": analysis.model,
        "points": [
            {"sentence": None if point.sentence is None else sentence_ids[point.sentence]}
            | ({"text": point.text} if point.text else {})
            for point in analysis.points
        ],
        "highlights": list(_highlight_rows(stored, analysis)),
        "subjects": [
            {"words": subject.words, "sentences": [sentence_ids[at] for at in subject.sentences]}
            for subject in analysis.subjects
        ],
        "comments": stored.comment_ids,
        "verdicts": [
            StoredVerdict(
                verdict.label,
                round(float(verdict.relevance), 4),
                verdict.reason if stored.thread.comments[position].text else DELETED,
                None if verdict.nearest is None else sentence_ids[verdict.nearest],
                subject_of.get(position),
                [(sentence_ids[at], round(float(score), 4)) for at, score in verdict.links],
                sentence_ids[verdict.near.sentence] if verdict.near else None,
                round(float(verdict.near.score), 4) if verdict.near else None,
                point_of.get(position),
                rank_of.get(position),
                scores[position] if scores else (),
                verdict.stance,
            )._asdict()
            for position, verdict in enumerate(analysis.verdicts)
        ],
    }


def _highlight_rows(stored: StoredThread, analysis: ThreadAnalysis) -> Iterator[tuple[Any, ...]]:
    spans = [(point.comment, Highlight.POINT, 1.0, point.quotation) for point in analysis.points]
    spans += [
        (position, kind, round(float(score), 4), phrase)
        for position, highlights in enumerate(analysis.highlights)
        for kind, (score, phrase) in highlights.items()
        if phrase
    ]
    for position, kind, score, span in spans:
        checksum = Highlight.checksum_of(stored.thread.comments[position].text)
        yield (
            stored.comment_ids[position],
            stored.article_id,
            kind,
            score,
            *map(int, span),
            checksum,
        )


def publish_analyses(**only: int) -> int:
    """Call it in a transaction. Gives the number of articles."""
    waiting = StagedAnalysis.objects.filter(**only).order_by("pk")
    staged = lock_articles(list(waiting.values_list("pk", flat=True)))
    for article_ids in batched(staged, _ARTICLES_AT_ONCE):
        _publish(article_ids)
        refresh_hotspots(article_ids)
    return len(staged)


def _publish(article_ids: list[int]) -> None:
    staged = list(StagedAnalysis.objects.filter(pk__in=article_ids))
    Link.objects.filter(comment__article__in=article_ids).delete()
    Verdict.objects.filter(article__in=article_ids).delete()
    Highlight.objects.filter(article__in=article_ids).delete()
    ArticleAnalysis.objects.filter(pk__in=article_ids).delete()
    ArticleAnalysis.objects.bulk_create(
        ArticleAnalysis(
            article_id=each.pk,
            revision=each.revision,
            background_number=each.background_number,
            encoder=each.encoder,
            model=each.result["model"],
            subjects=each.result["subjects"],
            points=each.result["points"],
            reading=each.result.get("reading"),
        )
        for each in staged
    )

    # A scrape may have changed comments and sentences since: go by those that are there now.
    found = {
        comment_id: StoredVerdict(**verdict)
        for each in staged
        for comment_id, verdict in zip(
            each.result["comments"], each.result["verdicts"], strict=True
        )
    }
    sentences = set(
        Sentence.objects.filter(article__in=article_ids).order_by().values_list("pk", flat=True)
    )
    corrections = {
        (each.article_id, each.comment_source_id): each
        for each in Correction.objects.filter(article__in=article_ids).select_related("sentence")
    }
    reattach(corrections.values())
    entries = []
    comments = Comment.objects.filter(article__in=article_ids).order_by("pk")
    for pk, article_id, source_id in comments.values_list("pk", "article", "source_id"):
        verdict = found[pk].among(sentences) if pk in found else None
        correction = corrections.get((article_id, source_id))
        if verdict or correction:
            entries.append(Entry(article_id, pk, verdict, correction))
    insert_verdicts(entries)
    alive = {entry.comment_id for entry in entries}
    highlights = (row for each in staged for row in each.result["highlights"] if row[0] in alive)
    insert_rows(Highlight, _HIGHLIGHT_FIELDS, highlights)
    StagedAnalysis.objects.filter(pk__in=article_ids).delete()
