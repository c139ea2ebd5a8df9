"""Some of all that users would hate to lose, from the fictional, model-written sample."""

import hashlib
from datetime import date

from django.contrib.auth.models import User

from topicsite.access.accounts import issue_token
from topicsite.access.models import ApiToken
from topicsite.analysis.linking.corrections import correct
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import Hotspot, Link, Verdict
from topicsite.analysis.models.topics import PinnedComparison, StopWord, Topic
from topicsite.analysis.results import Pending
from topicsite.analysis.scope import Scope
from topicsite.corpus.crawling.sources import add_source
from topicsite.corpus.identity.outlets import outlet_named
from topicsite.corpus.models import Article, Comment, ErasedCommenter, ScrapePlan
from topicsite.corpus.storing.articles import store_articles
from topicsite.demo.sample import sample_outlets
from topicsite.jobs.models import Job
from topicsite.jobs.runner import run_here
from topicsite.maintenance.erasure import erase_commenters
from topicsite.queries.comparison import Current, capture
from topicsite.support.progress import silent

PASSWORD = "a fictional editor's password"


def fill():
    for outlet in sample_outlets(date(2026, 3, 21))[:2]:
        add_source(f"https://{outlet.slug}.example/", outlet.name)
        store_articles(outlet_named(outlet.name), outlet.articles)
    ScrapePlan.objects.update(interval_minutes=0)
    erase_commenters([Comment.objects.latest("pk").author])
    run_here("analyze", silent)
    Job.objects.update(history=[], holder="")  # They name the machine.

    editor = User.objects.create_user("editor", password=PASSWORD, is_staff=True)
    issue_token(editor, "Newsroom site")
    comment = Comment.objects.earliest("pk")
    correct(comment, "specific", comment.article.sentences.last(), editor)
    Topic.objects.filter(pk=Topic.objects.earliest("pk").pk).update(name="Named by an editor")
    StopWord.objects.create(word="kelmouth")
    while not PinnedComparison.objects.exists():
        try:
            capture(Current(Scope()), "Pinned by an editor").save()
        except Pending as pending:
            for result in pending.results:
                result.refresh()


def describe():
    """What must read the same in every version. When a field is renamed, rename it here."""
    return {
        "articles": _digest(
            Article, "outlet__name", "source_id", "url", "title", "published", "text"
        ),
        "comments": _digest(Comment, "article", "source_id", "parent_source_id", "author", "text"),
        "labels": _digest(Verdict, "comment", "label", "corrected"),
        "links": _digest(Link, "comment", "sentence__text", "score"),
        "hot-spots": _digest(Hotspot, "sentence__text", "rank"),
        "corrections": _digest(
            Correction, "comment_source_id", "sentence__text", "editor__username"
        ),
        "topic names": _digest(Topic, "pk", "name"),
        "stop words": _digest(StopWord, "word"),
        "pinned comparisons": _digest(PinnedComparison, "pk", "title"),
        "erased commenters": _digest(ErasedCommenter, "pseudonym"),
        "schedules": _digest(ScrapePlan, "outlet__name", "interval_minutes"),
        "tokens": _digest(ApiToken, "user__username", "digest"),
    }


def _digest(model, *fields):
    rows = [list(map(str, row)) for row in model.objects.order_by("pk").values_list(*fields)]
    return f"{len(rows)} rows, {hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]}"
