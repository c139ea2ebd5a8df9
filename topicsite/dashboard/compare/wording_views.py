"""How two sides word a subject, and the sentences behind each count."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from topicsite.analysis.comparison import Side
from topicsite.analysis.models.topics import Topic
from topicsite.analysis.wording import MOST_ARTICLES, Contrast, wording
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import (
    NumberField,
    OptionField,
    ScopeForm,
    TextField,
    paginate,
)
from topicsite.dashboard.compare.views import question
from topicsite.queries import wording as queries
from topicsite.queries.comparison import scope_of_sides, two_sides
from topicsite.support.errors import UserError

_SIDES = "first", "second"


class WordingForm(ScopeForm):
    topic = NumberField()
    phrase = TextField()
    by = OptionField(_SIDES, "first")


def index(request: HttpRequest, first: int, second: int) -> HttpResponseBase:
    sides, contrast, context = _read(request, first, second)
    rows = queries.phrase_rows(contrast, sides)
    if file := requested_download(request, "wording", queries.PHRASE_COLUMNS, rows):
        return file
    columns = []
    for own, quoted in enumerate(queries.examples(contrast)):
        found, other = contrast.sides[own], 1 - own
        scope = scope_of_sides(replace(context["scope"], language=contrast.language), [sides[own]])
        phrases = [
            {"phrase": each, "quotes": quotes, "own": each.uses[own], "other": each.uses[other]}
            for each, quotes in quoted
        ]
        columns.append(
            {
                "side": sides[own],
                "found": found,
                "share": found.of_articles and found.articles / found.of_articles,
                "articles_url": reverse("articles:index") + f"?{scope.query}",
                "phrases": phrases,
                "by": _SIDES[own],
                "other": {
                    "side": sides[other],
                    "found": contrast.sides[other],
                    "by": _SIDES[other],
                },
            }
        )
    context |= question(*sides) | {
        "columns": columns,
        "contrast": contrast,
        "has_phrases": any(side.phrases for side in contrast.sides),
        "most": MOST_ARTICLES,
    }
    return render(request, "compare/wording.html", context)


def sentences(request: HttpRequest, first: int, second: int) -> HttpResponseBase:
    """One for each article that a count stands for."""
    sides, contrast, context = _read(request, first, second)
    sent = WordingForm.read(request.GET).cleaned_data
    own = _SIDES.index(sent["by"])
    phrases = {phrase.written: phrase for side in contrast.sides for phrase in side.phrases}
    if sent["phrase"] not in phrases:
        raise UserError("That phrase is no longer listed: go back and reload the page.")
    quotes = queries.quotes(phrases[sent["phrase"]].uses[own])
    if file := requested_download(request, "sentences", *queries.QUOTE_TABLE.of(quotes)):
        return file
    context |= {"side": sides[own], "phrase": sent["phrase"], "page": paginate(request, quotes)}
    context["counted"] = contrast.sides[own].counted
    return render(request, "compare/sentences.html", context)


def _read(
    request: HttpRequest, first: int, second: int
) -> tuple[tuple[Side, Side], Contrast, dict[str, Any]]:
    scope, sides = (
        replace(WordingForm.read(request.GET).scope(), outlets=()),
        two_sides(first, second),
    )
    topic = None if scope.topic is None else get_object_or_404(Topic, pk=scope.topic)
    context = {"scope": scope, "topic": topic, "first": sides[0], "second": sides[1]}
    return sides, wording(scope, sides).current(), context
