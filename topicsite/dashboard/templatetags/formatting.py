"""Filters that put numbers, times and comments into words, the same way on every page."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

import regex
from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from models_core.text.quotations import split_paragraphs, strip_opening_repeat, strip_quotations
from topicsite.analysis.models.linking import Hotspot
from topicsite.corpus.models.published import Published
from topicsite.queries.brief import Excerpt, Tally
from topicsite.queries.digest import Hits, Thread
from topicsite.support.inert import inert

register = template.Library()
register.filter(inert)

_LONGEST_PHRASE = 140
_QUOTED_PARAGRAPH = re.compile(r"(?:^|(?<=\n\n))> .*?(?:\n\n|$)", re.DOTALL)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_ADDRESS = re.compile(r"(?:@|https?://|www\.)\S+")
# Where no space is this near, the script has none.
_CUT_WORD = re.compile(r" \S{0,30}$")
_CUT_OPENING = re.compile(r"^\S{0,30} ")
_SPACES = re.compile(r"\s+")


@register.filter
def counted(count: int | None, noun: str) -> str:
    """`1200|counted:"comment"` is "1,200 comments"; give an odd plural as "story,stories"."""
    singular, _, plural = noun.partition(",")
    return f"{count or 0:,} {singular if count == 1 else plural or singular + 's'}"


@register.filter
def tallied(tally: Tally) -> str:
    """Such as "9 comments, 7 readers, 120 votes", as far as the outlet gives names and votes."""
    counts = zip(tally, ("comment", "reader", "vote"), strict=True)
    return ", ".join(counted(count, noun) for count, noun in counts if count is not None)


@register.filter
def crowd(hotspot: Hotspot) -> str:
    """Such as "9 comments from 7 readers". The readers are named only if they are fewer."""
    comments = counted(hotspot.placed_count, "comment")
    if 0 < hotspot.reader_count < hotspot.placed_count:
        return f"{comments} from {counted(hotspot.reader_count, 'reader')}"
    return comments


@register.filter
def surge(thread: Thread) -> str:
    """Such as "90 new comments, 3 times a usual thread"."""
    comments = counted(thread.new_comments, "new comment")
    times = thread.times_usual or 0
    return f"{comments}, {times:,.0f} times a usual thread" if times >= 2 else comments


@register.filter
def new_hits(hits: Hits) -> str:
    counts = ((hits.article_count, "new article"), (hits.comment_count, "new comment"))
    return " and ".join(counted(count, noun) for count, noun in counts if count)


@register.simple_tag
def markdown_link(text: object, site: str, path: str) -> str:
    """Without the site's address, the text alone."""
    return f"[{inert(text)}]({site}{path})" if site else inert(text)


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
    published = item.published_as_given
    if published is None:
        return ""
    if not isinstance(published, datetime):
        words = day(published)
    elif timezone.is_naive(published):
        words = f"{day(published)}, {published:%H:%M}"
    else:
        local = timezone.localtime(published)
        # Lists and date filters go by an article's day where it was published.
        if getattr(item, "day", local.date()) != local.date():
            local = published
        words = f"{day(local)}, {local:%H:%M %Z}"
    return format_html('<time datetime="{}">{}</time>', published.isoformat(), words)


@register.filter
def later(delay: timedelta | int | None) -> str:
    """How long after a story's first article another came. A number counts calendar days."""
    if delay is None:
        return ""
    if isinstance(delay, int):
        return {0: "the same day", 1: "the next day"}.get(max(delay, 0), f"{delay:,} days later")
    if delay < timedelta(hours=1):
        return f"{max(delay // timedelta(minutes=1), 1)} min later"
    if delay < timedelta(days=2):
        return f"{delay // timedelta(hours=1)} h later"
    return f"{delay.days:,} days later"


def _is_right_to_left(text: str) -> bool:
    """By most letters. A browser goes by the first, which may be that of a name or a link."""
    if text.isascii() or not _RIGHT_TO_LEFT.search(text):
        return False
    text = _ADDRESS.sub("", text)
    return len(_RIGHT_TO_LEFT.findall(text)) >= len(_LEFT_TO_RIGHT.findall(text))


@register.simple_tag
def text_attributes(text: object, language: str = "") -> str:
    """`dir` and `lang` for the element around a text, given its article's language."""
    is_rtl = _is_right_to_left(str(text))
    if not language or is_rtl != (language in settings.LANGUAGES_BIDI):
        return format_html('dir="{}"', "rtl" if is_rtl else "auto")
    return format_html('dir="{}" lang="{}"', "rtl" if is_rtl else "auto", language)


@register.filter
def isolated(text: object) -> str:
    """For plain text: keeps right-to-left words from reordering the line around them."""
    return f"\u2067{text}\u2069" if _is_right_to_left(str(text)) else str(text)


@register.filter
def paragraphs(text: str, language: str = "") -> str:
    """A comment's plain text as paragraphs and quotations, each in its own direction."""
    blocks = (
        ("blockquote" if quoted else "p", text_attributes(words, language), words)
        for quoted, words in split_paragraphs(text)
    )
    return format_html_join("", "<{0} {1}>{2}</{0}>", blocks)


@register.filter
def excerpt(text: object, length: int = 240) -> str:
    """The start of what a commenter says, leaving out what they quote."""
    words = strip_quotations(str(text), " ")
    if len(words) <= length:
        return words
    return _CUT_WORD.sub("", words[:length]).rstrip(",.;:") + "…"


@register.filter
def without_quoting(text: str, sentence: str) -> str:
    """Beside its sentence, a comment that opens by repeating it starts after the repeat."""
    return strip_opening_repeat(strip_quotations(text, " "), sentence)


def _in_context(entry: Excerpt, around: int) -> tuple[str, str, str]:
    if not entry.phrase:
        return "", "", excerpt(entry.after, _LONGEST_PHRASE + around)
    # What the commenter quotes is left out, or it would read as their own words.
    before = _QUOTED_PARAGRAPH.sub("", entry.before)
    after = _QUOTED_PARAGRAPH.sub("", f".{entry.after}")[1:]
    before, phrase, after = (_SPACES.sub(" ", part) for part in (before, entry.phrase, after))
    if len(before) > around:
        before = "…" + _CUT_OPENING.sub("", before[-around:])
    if len(phrase) > _LONGEST_PHRASE + around:
        return before, excerpt(phrase, _LONGEST_PHRASE + around), ""
    return before, phrase, excerpt(after, around)


@register.filter
def around_phrase(entry: Excerpt, around: int) -> str:
    """A shortlist's telling phrase, with up to so many characters on each side."""
    return "".join(_in_context(entry, around)).strip()


@register.filter
def marked(entry: Excerpt, around: int) -> str:
    before, phrase, after = _in_context(entry, around)
    return format_html("{}<mark>{}</mark>{}", before, phrase, after) if phrase else after


@register.filter
def with_marks(pieces: Iterable[tuple[str, bool]]) -> str:
    """A text in pieces, of which those that a search found are marked."""
    marked = (
        format_html('<mark class="found">{}</mark>', text) if is_match else text
        for text, is_match in pieces
    )
    return format_html_join("", "{}", zip(marked))


@register.filter
def fine_percent(share: float | None) -> str:
    """With a decimal below 10%, where whole numbers would hide the differences."""
    if not share or share >= 0.0995:
        return percent(share)
    return "<0.1%" if share < 0.0005 else f"{share:.1%}"
