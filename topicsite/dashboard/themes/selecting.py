"""A set of comments in an address (`?story=3&outlet=1&from=…`) and in words."""

from urllib.parse import urlencode

from django.http import QueryDict

from topicsite.analysis.models.stories import Story
from topicsite.analysis.models.topics import Topic
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.selection import CommentSelection
from topicsite.corpus.models import Article, Outlet
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.forms import ScopeForm
from topicsite.dashboard.templatetags.formatting import day

_MOST_OUTLETS_NAMED = 3


def requested_selection(query: QueryDict, scope: Scope | None = None) -> CommentSelection:
    scope = scope or ScopeForm.read(query).scope()
    return CommentSelection(
        article=parameters.number(query, "article"),
        story=parameters.number(query, "story"),
        topic=parameters.number(query, "topic"),
        outlets=scope.outlets,
        start=scope.start,
        end=scope.end,
    )


def subject_limits(selection: CommentSelection) -> dict[str, int]:
    """The limits that the usual outlet and date fields do not hold."""
    limits = {"article": selection.article, "story": selection.story, "topic": selection.topic}
    return {name: pk for name, pk in limits.items() if pk is not None}


def query_of(selection: CommentSelection) -> str:
    scope = Scope(selection.outlets, selection.start, selection.end)
    return "&".join(filter(None, [urlencode(subject_limits(selection)), scope.query]))


def describe(selection: CommentSelection) -> str:
    """Such as "Comments on the topic “Ferries” at ledger.example from 1 Mar 2026"."""
    parts = ["Comments"]
    for lead, rows, pk in (
        ("on", Article.objects.defer("text"), selection.article),
        ("on the story", Story.objects.all(), selection.story),
        ("on the topic", Topic.objects.all(), selection.topic),
    ):
        if pk is not None:
            parts.append(f"{lead} “{rows.filter(pk=pk).first() or 'deleted'}”")
    if len(selection.outlets) > _MOST_OUTLETS_NAMED:
        parts.append(f"at {len(selection.outlets)} outlets")
    elif selection.outlets:
        names = Outlet.objects.filter(pk__in=selection.outlets).values_list("name", flat=True)
        parts.append(f"at {', '.join(names) or 'a deleted outlet'}")
    elif len(parts) == 1:
        parts.append("at all outlets")
    if selection.start:
        parts.append(f"from {day(selection.start)}")
    if selection.end:
        parts.append(f"{'to' if selection.start else 'until'} {day(selection.end)}")
    return " ".join(parts)
