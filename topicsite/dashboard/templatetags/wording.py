"""Filters that put numbers, times and comments into words, the same way on every page."""

import re
from datetime import date, datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from topicsite.corpus.models.published import Published

register = template.Library()

SHORTEST_QUOTATION = 5
_WORD = re.compile(r"\w+")
_AFTER_QUOTATION = re.compile(r"^[\s.,;:!?…\"”’»)\]–—-]+")


@register.filter
def counted(count: int | None, noun: str) -> str:
    """`1200|counted:"comment"` is "1,200 comments"; give an odd plural as "story,stories"."""
    singular, _, plural = noun.partition(",")
    return f"{count or 0:,} {singular if count == 1 else plural or singular + 's'}"


@register.filter
def percent(share: float | None) -> str:
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


@register.filter
def day(value: date | None) -> str:
    return f"{value.day} {value:%b %Y}" if value else ""


@register.filter
def when(item: Published) -> str:
    """The time of publication, with no more precision than the source gave."""
    told = item.published_as_given
    if told is None:
        return ""
    if not isinstance(told, datetime):
        words = day(told)
    elif timezone.is_naive(told):
        words = f"{day(told)}, {told:%H:%M}"
    else:
        local = timezone.localtime(told)
        words = f"{day(local)}, {local:%H:%M %Z}"
    return format_html('<time datetime="{}">{}</time>', told.isoformat(), words)


@register.filter
def paragraphs(text: str) -> str:
    """A comment's plain text as paragraphs and quotations, each in its own direction."""
    return format_html_join("", '<{0} dir="auto">{1}</{0}>', map(_block, text.split("\n\n")))


@register.filter
def excerpt(text: str, length: int = 240) -> str:
    """The start of what a commenter says, leaving out what they quote."""
    words = _own_words(text)
    if len(words) <= length:
        return words
    return words[:length].rsplit(" ", 1)[0].rstrip(",.;:") + "…"


@register.filter
def without_quoting(text: str, sentence: str) -> str:
    """Beside its sentence, a comment that opens by repeating it starts after the repeat."""
    text = _own_words(text)
    opening = list(_WORD.finditer(text[: len(sentence) + 200]))
    quotable = set(_runs(_WORD.findall(sentence.casefold())))
    runs = _runs([word[0].casefold() for word in opening])
    repeats = [at for at, run in enumerate(runs) if run in quotable]
    # A few shared words, or ones that come late, are part of what the commenter has to say.
    if not repeats or repeats[0] > 3 or len(repeats) < min(4, len(quotable)):
        return text
    rest = _AFTER_QUOTATION.sub("", text[opening[repeats[-1] + SHORTEST_QUOTATION - 1].end() :])
    return f"… {rest}" if len(rest) > 20 else text


def _own_words(text: str) -> str:
    own = [words for tag, words in map(_block, text.split("\n\n")) if tag == "p"]
    return " ".join(own) or text.lstrip("> ")


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[at:] for at in range(SHORTEST_QUOTATION)), strict=False))


def _block(paragraph: str) -> tuple[str, str]:
    if paragraph.startswith("> "):
        return "blockquote", paragraph.removeprefix("> ")
    return "p", paragraph
