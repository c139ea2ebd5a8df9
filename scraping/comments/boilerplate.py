"""Separates a comment's words from what a page prints around them: name, time and buttons.

Selectors often leave these unnamed, and a name left in the text would escape its pseudonym.
"""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from scraping.dates import Time, parse_time
from scraping.page import select

_CONTENT = (
    ".comment-content, .wp-block-comment-content, .comment-text, .wpd-comment-text, "
    ".wc-comment-text, [itemprop~=text]"
)
# Each of these matches the end of a class name.
_AUTHOR_CLASS = re.compile(r"(?:^|[\s_-])(?:fn|(?:author|user|commenter|nick)(?:name)?|name)(?!\S)")
_TIME_CLASS = re.compile(r"(?:date|time|timestamp|posted|meta|metadata|postinfo)(?!\S)")
_BOILERPLATE_CLASS = re.compile(
    r"(?:meta|metadata|postinfo|(?:^|[\s_-])(?:date|time|timestamp|says|head|header|footer|avatar|"
    r"label|badge|likes|vote|votes|actions|share|edited|readmore|moderation|reply-?to|"
    r"(?:reply|edit|like)-link))(?!\S)"
)
_LONGEST_BOILERPLATE = 200
_SAYS = re.compile(
    r"\s(?:says|said|wrote|writes|sagt|sagte|schreibt|schrieb|meint|dit|a écrit|dice|ha detto|"
    r"disse|zegt|schreef)(?:\s?:|,? on .*|,?$)",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?=.*[^\W\d])\S{1,40}(?: \S{1,40}){0,4}")
_REPLYING_TO = re.compile(
    r"\W{0,3}(?:replying to|(?:in )?(?:reply|response) to|(?:als )?antwort (?:an|auf)|"
    r"en réponse à|en respuesta a|in risposta a|em resposta a|in reactie op)"
    r"\s([^\s:,]+(?: [^\s:,]+){0,3}):?",
    re.IGNORECASE,
)
_BUTTON = re.compile(
    r"\W*(?:Reply|Like|Report|Share|Edit|Quote|Permalink|Antworten|Melden|Zitieren|Répondre|"
    r"Responder|Rispondi|Beantwoorden)\W*"
)
_DAY = re.compile(
    r"\d{1,4}([./-])\d\d?\1\d{2,4}|\d\d?\.? (?:de )?[^\W\d]{3,}[.,]? (?:de )?\d{4}"
    r"|[^\W\d]{3,}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
)
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?", re.IGNORECASE)
_WITH_DATES = frozenset({"posted", "on", "at", "am", "um", "uhr", "le", "à", "a", "las", "om"})
_PARENT_LINK = re.compile(r"#comment-(\d+)$")
_NAME_TAGS = frozenset({"a", "b", "cite", "h2", "h3", "h4", "h5", "h6", "strong"})


class CommentElement:
    """One comment's element, without its replies. Each `take_` method cuts out what it finds."""

    def __init__(self, comment: HtmlElement, text_css: str) -> None:
        self.comment = comment
        found = select(comment, text_css or _CONTENT)
        # Where matches nest, as a body around its content, the inner ones are the text.
        self._around = {ancestor for element in found for ancestor in element.iterancestors()}
        self.bodies = [e for e in found if e not in self._around] or [comment] * (not text_css)
        self._around.update(self.bodies)

    def take_time(self) -> Time | None:
        parts = list(self._candidates())
        likely = [e for e in parts if e.tag == "time"]
        likely += reversed([e for e in parts if _has_class(e, _TIME_CLASS)])
        likely += [e for e in parts if e.tag == "header" or _has_class(e, _AUTHOR_CLASS)]
        likely += [e for e in parts if not _is_plain(e) and _is_only_a_date(_words(e))]
        for element in likely:
            if time := time_of(element):
                if _is_only_a_date(_words(element)):
                    element.drop_tree()
                return time
        return None

    def take_parent(self) -> str | None:
        """Cuts out "Replying to NAME", and gives the id of the comment that it links to."""
        for element in self._candidates():
            match = _REPLYING_TO.fullmatch(_words(element))
            # A reader may begin "In reply to your question".
            is_name = match and not (_is_plain(element) and match[1][0].islower())
            if is_name and self._has_text_after(element):
                element.drop_tree()
                links = map(_PARENT_LINK.search, element.xpath("descendant-or-self::a/@href"))
                return next((link[1] for link in links if link), None)
        return None

    def take_marked_author(self) -> str:
        marked = [
            element
            for element in self._candidates(may_be_all=True)  # The comment may be only a picture.
            if _has_class(element, _AUTHOR_CLASS) or element.get("itemprop") == "author"
        ]
        inner = [e for e in marked if not any(d in marked for d in e.iterdescendants())]
        # A badge that says "Author" has such a class too.
        names = list(map(_name_in, sorted(inner, key=lambda e: _has_class(e, _BOILERPLATE_CLASS))))
        for element in marked:
            element.drop_tree()
        return next(filter(None, names), "")

    def _opening(self) -> list[HtmlElement]:
        """The short elements that the comment's first words stand in, the outermost first."""
        if not (first := self.comment.xpath("(.//text()[normalize-space()])[1]")):
            return []
        holder = first[0].getparent().getparent() if first[0].is_tail else first[0].getparent()
        parts = set(self._candidates())
        return [e for e in reversed([holder, *holder.iterancestors()]) if e in parts]

    def opening_name(self) -> HtmlElement | None:
        """An element at the very start that stands out, and whose words could be a name."""
        for element in reversed(self._opening()):
            stands_out = element.tag in _NAME_TAGS or element.get("class")
            if stands_out and _NAME.fullmatch(_words(element)) and self._has_text_after(element):
                return element
        return None

    def take_opening_author(self, *, is_template: bool) -> str:
        """`is_template`: all comments open alike, so the opening is the theme's, not a reader's."""
        for element in self._opening():
            name = _SAYS.split(_words(element))[0]
            is_byline = name != _words(element) and _NAME.fullmatch(name)
            # "The mayor says:" in a plain paragraph is a reader's way to quote.
            if is_byline and (not _is_plain(element) or is_template):
                element.drop_tree()
                return name
        if (element := self.opening_name()) is None:
            return ""
        says = _SAYS.match(f" {(element.tail or '').strip()}")
        is_apart = set(element.iterancestors()).isdisjoint(self.bodies)
        is_marked = element.tag == "cite" or (element.tag in _NAME_TAGS and element.get("class"))
        if not (says or is_template or is_marked or (is_apart and element.tag in _NAME_TAGS)):
            return ""
        element.tail = (element.tail or "").strip()[says.end() - 1 if says else 0 :].lstrip(":")
        element.drop_tree()
        return _words(element).removesuffix(":")

    def drop_buttons(self) -> None:
        for element in list(self._candidates()):
            leads_away = re.fullmatch("http[^#]*", element.get("href", ""))
            if element.tag == "a" and _BUTTON.fullmatch(_words(element)) and not leads_away:
                element.drop_tree()

    def drop_rest(self) -> None:
        for element in list(self._candidates()):
            if element.tag in ("header", "footer") or _has_class(element, _BOILERPLATE_CLASS):
                element.drop_tree()

    def _candidates(self, *, may_be_all: bool = False) -> Iterator[HtmlElement]:
        """What could be boilerplate: it is short, no quotation, and does not hold the text."""
        quoted = set(self.comment.xpath(".//blockquote/descendant-or-self::*"))
        whole = _words(self.comment)
        for element in self.comment.iterdescendants():
            if element not in self._around and element not in quoted:
                words = _words(element)
                if len(words) <= _LONGEST_BOILERPLATE and (may_be_all or words != whole):
                    yield element

    def _has_text_after(self, element: HtmlElement) -> bool:
        return not _words(self.comment).endswith(_words(element))


def time_of(element: HtmlElement) -> Time | None:
    """From its attributes or its words, of which others may stand around the date."""
    provided = [*filter(None, map(element.get, ("datetime", "content", "title"))), _words(element)]
    for text in provided:
        day, clock = _DAY.search(text), _CLOCK.search(text)
        if day and (
            time := parse_time(text) or parse_time(f"{day[0]} {clock[0] if clock else ''}")
        ):
            return time
    return None


def _is_only_a_date(text: str) -> bool:
    rest = re.findall(r"\w+", _CLOCK.sub("", _DAY.sub("", text)).lower())
    return bool(_DAY.search(text)) and _WITH_DATES.issuperset(rest)


def _name_in(element: HtmlElement) -> str:
    inner = (_words(e) for e in element.iter(*_NAME_TAGS) if "#" not in e.get("href", ""))
    words = element.get("content") or next(filter(None, inner), _words(element))
    return _DAY.split(_SAYS.split(words)[0])[0].strip(" :,")


def _is_plain(element: HtmlElement) -> bool:
    """A paragraph as readers' own are."""
    return element.tag == "p" and not len(element) and not element.get("class")


def _has_class(element: HtmlElement, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(element.get("class", "").lower()))


def _words(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())
