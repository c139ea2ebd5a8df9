"""Small records for tests. All text here is fictional and model-written."""

from datetime import UTC, datetime

from django.db import transaction

from scraping import records
from topicsite.analysis import pipeline
from topicsite.corpus.identity.outlets import outlet_named
from topicsite.corpus.models import Article
from topicsite.corpus.storing.articles import store_articles
from topicsite.corpus.storing.comments import ThreadWriter

FERRY = (
    "The harbour ferry will stop running on Sundays from next spring, the council said. "
    "Tickets for cyclists will double in price to pay for a new diesel engine.\n\n"
    "Island residents say that the night crossing is their only way to reach the hospital. "
    "A public meeting about the timetable takes place in the library on Tuesday."
)
QUOTING = (
    "> Tickets for cyclists will double in price to pay for a new diesel engine.\n\n"
    "So the people who burn no fuel are to pay for the fuel burner."
)


def comment(id="c1", text=QUOTING, **fields):
    return records.Comment(id=id, text=text, **fields)


def article(id="a1", comments=(), **fields):
    defaults = {
        "url": f"https://ledger.example/{id}",
        "title": "Ferry to lose its Sunday service",
        "text": FERRY,
        "published": datetime(2026, 3, 1, 9, tzinfo=UTC),
        "threads": (records.Thread(tuple(comments)),),
    }
    return records.Article(id=id, **defaults | fields)


def store(record, outlet="ledger.example"):
    """Stores one record and gives its row."""
    return Article.objects.get(pk=store_articles(outlet_named(outlet), [record]).article_ids[0])


def analyze(refit=False):
    """A whole analysis, without the job queue. Returns the number of articles linked."""
    linked = sum(map(pipeline.link_batch, pipeline.begin(refit=refit)))
    pipeline.finish()
    linked += sum(pipeline.link_batch(batch, is_backlog=True) for batch in pipeline.backlog())
    pipeline.finish_backlog()
    return linked


@transaction.atomic
def store_thread(stored, thread):
    return ThreadWriter.locking(stored).store(thread, {thread.source})
