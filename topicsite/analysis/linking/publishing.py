"""Turns staged readings into the rows that pages read."""

from topicsite.analysis.linking.corrections import reattach
from topicsite.analysis.linking.hotspots import refresh_hotspots
from topicsite.analysis.linking.locks import lock_articles
from topicsite.analysis.linking.verdicts import Entry, StoredVerdict, insert_verdicts
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import ArticleAnalysis, Link, StagedAnalysis, Verdict
from topicsite.corpus.models import Comment, Sentence
from topicsite.support.bulk import batched

_ARTICLES_AT_ONCE = 200


def publish_readings() -> int:
    """Call it in a transaction. Gives the number of articles."""
    staged = lock_articles(list(StagedAnalysis.objects.order_by("pk").values_list("pk", flat=True)))
    for article_ids in batched(staged, _ARTICLES_AT_ONCE):
        _publish(article_ids)
        refresh_hotspots(article_ids)
    return len(staged)


def _publish(article_ids: list[int]) -> None:
    staged = list(StagedAnalysis.objects.filter(pk__in=article_ids))
    Link.objects.filter(comment__article__in=article_ids).delete()
    Verdict.objects.filter(article__in=article_ids).delete()
    ArticleAnalysis.objects.filter(pk__in=article_ids).delete()
    ArticleAnalysis.objects.bulk_create(
        ArticleAnalysis(
            article_id=each.pk,
            revision=each.revision,
            background_number=each.background_number,
            encoder=each.encoder,
            model=each.result["model"],
            subjects=each.result["subjects"],
        )
        for each in staged
    )

    # A scrape may have changed comments and sentences since: go by those that are there now.
    found = {
        comment_id: StoredVerdict(*verdict)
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
    StagedAnalysis.objects.filter(pk__in=article_ids).delete()
