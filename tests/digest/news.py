"""Threads of the last hours, with the shortlists that a test chooses. The text is fictional and
model-written."""

from datetime import timedelta

from django.utils import timezone

from tests import factories
from tests.dashboard.labelled import general, labelled_article
from topicsite.analysis.models.linking import Highlight
from topicsite.corpus.models import Comment

HOSTILE = (
    "@everyone <!channel> <b>see</b> [this](https://spam.example/a) **now** www.spam.example "
    "me@spam.example `x` &commat;here #general i❤.ws"
)


def ago(**delay):
    return timezone.now() - timedelta(**delay)


def remarks(count, published, prefix="c"):
    return [
        factories.comment(f"{prefix}{number}", f"Remark {prefix}{number}.", published=published)
        for number in range(count)
    ]


def thread(id, comments, outlet="ledger.example", **fields):
    fields = {"title": f"Story {id}", "text": f"{factories.FERRY} So ends {id}."} | fields
    fields.setdefault("published", ago(hours=3))
    return labelled_article([(each, general()) for each in comments], outlet, id=id, **fields)


def add_comment(article, text, published, kind=None):
    id = f"added-{Comment.objects.count()}"
    record = factories.comment(id, text, published=published)
    factories.store_thread(article, factories.records.Thread((record,)))
    comment = article.comments.get(source_id=id)
    if kind:
        shortlist(comment, kind)
    return comment


def shortlist(comment, kind):
    span = {"start": 0, "end": len(comment.text), "checksum": Highlight.checksum_of(comment.text)}
    Highlight.objects.create(comment=comment, article=comment.article, kind=kind, score=0.9, **span)
