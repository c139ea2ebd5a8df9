"""Cuts out what a page prints around a comment's words: name, time and buttons.

A name left in the text would escape its pseudonym, so what the markup does not name is known by its
wording and its place.
"""

import re
from collections import defaultdict
from collections.abc import Container, Sequence

from lxml.html import HtmlElement

from scraping.comments.roles import (
    NAME_TAGS,
    REPLY_WORDS,
    Role,
    holds_text,
    is_plain,
    role_of,
    words_of,
)
from scraping.comments.times import TimeReader, before_time, looks_like_time
from scraping.dates import Time
from scraping.extraction.boilerplate import name_words

_LONGEST_BOILERPLATE = 200
_SAYS = re.compile(
    r"\s(?:says|said|wrote|writes|sagt|sagte|schreibt|schrieb|meint|dit|a dit|a écrit|dice|dijo"
    r"|ha detto|disse|diz|zegt|schreef|hat gesagt|säger|siger|sier|skriver|pisze|napsal|говорит"
    r"|пишет)(?:\s?(?::|…|\.\.\.)|,? (?:on|am|le|el|op) .*|,?$)",
    re.IGNORECASE,
)
_BY = re.compile(
    r"\W*(?:(?:posted|submitted|written|comment|kommentar|geschrieben|verfasst|publié|écrit|posté"
    r"|publicado) )?"
    r"(?:by|von|par|por|door)(?: ?:)? ",
    re.IGNORECASE,
)
_AROUND_NAME = re.compile(
    rf"^{_BY.pattern}|^\d+\. |(?:[\s,|·•–—-]+(?:on|am|le|el|op|at|um|il|em))?[\s:,|·•–—(-]*$",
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
    rf"\W*(?:{REPLY_WORDS}|like|report|share|edit|delete|quote|permalink|link|melden|zitieren"
    r"|signaler|(?:log|sign) in to reply|zum antworten anmelden)\W*",
    re.IGNORECASE,
)
_QUOTED_FROM = re.compile(r"(?:originally posted by|zitat von|envoyé par) ", re.IGNORECASE)
_JOINED = re.compile(
    r"\b(?:joined|join date|registered|member since|dabei seit|mitglied seit|registriert(?: seit)?"
    r"|inscrit le|inscription|registrado|iscritto il|lid sinds)\W*(?:[^\W\d]{3,9}\W+){0,2}\d",
    re.IGNORECASE,
)
_PARENT_LINK = re.compile(r"#comment-(\d+)$")


def drop_quoted_names(comment: HtmlElement) -> None:
    """Cuts out the "NAME wrote:" that a quote button puts first, and marks what it quotes."""
    for quote in list(comment.iterdescendants("blockquote", "div")):
        if quote.tag == "div" and not re.search(r"quote($|\|)", name_words(quote.get("class", ""))):
            continue
        for line in reversed(list(quote.iterdescendants("cite", "div", "header"))):
            words = words_of(line)
            name = _QUOTED_FROM.sub("", _SAYS.split(words)[0], count=1)
            opens_it = words_of(quote).startswith(words) and words_of(quote) != words
            if name != words and _NAME.fullmatch(name) and opens_it:
                line.drop_tree()
                quote.tag = "blockquote"
                break


def drop_repeated_labels(parts: Sequence["CommentElement"]) -> None:
    """Cuts out the links and styled words that most comments share: buttons, in any language."""
    labels: defaultdict[tuple[str, str, str], dict[CommentElement, HtmlElement]] = defaultdict(dict)
    for part in parts:
        for element in part.candidates():
            if element.tag == "a" or element.get("class"):
                words = re.sub(r"\d+", "", words_of(element))
                if 0 < len(words) < 40 and not words.startswith("@"):
                    labels[element.tag, element.get("class"), words][part] = element
    for found in labels.values():
        if len(found) > max(1, len(parts) / 2):
            for element in found.values():
                element.drop_tree()


class CommentElement:
    """One comment's element, without its replies. Each `take_` method cuts out what it finds."""

    def __init__(self, comment: HtmlElement, found: list[HtmlElement]) -> None:
        self.comment = comment
        # Where matches nest, as a body around its content, the inner ones are the text.
        self._around = {ancestor for element in found for ancestor in element.iterancestors()}
        self.bodies = [e for e in found if e not in self._around]
        self._around.update(self.bodies)

    def take_time(self, times: TimeReader) -> Time | None:
        parts = self._without_join_date(self.candidates())
        likely = [e for e in parts if e.tag == "time"]
        marked = [e for e in parts if role_of(e) is Role.TIME]
        # A day and its clock time may stand in two elements.
        likely += [e.getparent() for e in marked[1:] if e.getparent() in parts]
        likely += marked + [inner for e in marked for inner in e.iterdescendants()]
        likely += reversed([e for e in parts if role_of(e) in (Role.OTHER, Role.AUTHOR)])
        likely += [e for e in parts if self._is_apart(e)]
        bare = [e for e in parts if not is_plain(e) and _is_only_a_time(e)]
        for element in (*likely, *bare, *filter(_is_byline, parts)):
            if time := times.of(element):
                if _is_only_a_time(element):
                    element.drop_tree()
                return time
        for element in [e for e in bare if e.getparent().tag != "p"][:1]:
            element.drop_tree()
        return None

    def _without_join_date(self, parts: list[HtmlElement]) -> list[HtmlElement]:
        """Forums print beside each post when its author joined."""
        holders = [e for e in parts if _JOINED.search(" ".join(e.itertext())) and self._is_apart(e)]
        skipped = {*holders, *holders[-1].iter()} if holders else set()
        return [e for e in parts if e not in skipped]

    def take_votes(self) -> int | None:
        for element in reversed(self.candidates()):
            is_against = re.search("dislike|down", element.get("class", ""))
            if role_of(element) is Role.VOTES and not is_against:
                words = element.get("content") or words_of(element)
                if number := re.fullmatch(r"\D*?(-?\d{1,9})(?: \D*)?", words.replace(",", "")):
                    return int(number[1])
        return None

    def take_parent(self) -> str | None:
        """Cuts out "Replying to NAME", and gives the id of the comment that it links to."""
        for element in self.candidates():
            match = _REPLYING_TO.fullmatch(words_of(element))
            # A reader may begin "In reply to your question".
            is_name = match and not (is_plain(element) and match[1][0].islower())
            if is_name and self._has_text_after(element):
                element.drop_tree()
                links = map(_PARENT_LINK.search, element.xpath("descendant-or-self::a/@href"))
                return next((link[1] for link in links if link), None)
        return None

    def take_marked_author(self) -> str:
        parts = self.candidates(may_be_all=True)  # The comment may be only a picture.
        marked = [e for e in parts if role_of(e) is Role.AUTHOR and not _is_mention(e)]
        marked = [e for e in marked if not _is_subject(e)]
        inner = [e for e in marked if not any(d in marked for d in e.iterdescendants())]
        names = [_name_in(element) for element in (*inner, *marked)]
        for element in marked:
            line = element.getparent()
            element.drop_tree()
            if (
                line in parts
                and line.getparent() is not None
                and not re.search(r"\w", words_of(line))
            ):
                line.text = None  # the dash before a signature
                for mark in line.iterdescendants():
                    mark.text = mark.tail = None
        return next(filter(None, names), "")

    def _opening(self) -> list[HtmlElement]:
        """The short elements that the comment's first words stand in, the outermost first."""
        if not (first := self.comment.xpath("(.//text()[normalize-space()])[1]")):
            return []
        holder = first[0].getparent().getparent() if first[0].is_tail else first[0].getparent()
        parts = set(self.candidates())
        return [e for e in reversed([holder, *holder.iterancestors()]) if e in parts]

    def opening_name(self) -> HtmlElement | None:
        """An element at the very start that stands out, and whose words could be a name."""
        for element in reversed(self._opening()):
            stands_out = element.tag in NAME_TAGS or element.get("class") or self._is_apart(element)
            if stands_out and _NAME.fullmatch(words_of(element)) and self._has_text_after(element):
                return element
        return None

    def take_opening_author(self, *, is_template: bool) -> str:
        """`is_template`: all comments open alike, so the opening is the theme's, not a reader's."""
        for element in self._opening():
            name = _SAYS.split(words_of(element))[0]
            is_byline = name != words_of(element) and _NAME.fullmatch(name)
            # "The mayor says:" in a plain paragraph is a reader's way to quote.
            if is_byline and (not is_plain(element) or is_template):
                element.drop_tree()
                return name
        if (element := self.opening_name()) is None:
            return ""
        says = _SAYS.match(f" {(element.tail or '').strip()}")
        is_marked = element.tag == "cite" or (element.tag in NAME_TAGS and element.get("class"))
        # A reader's own emphasis would stand within a paragraph, or have text after it.
        is_alone = element.getparent() is self.comment and not (element.tail or "").strip()
        is_label = element.tag not in NAME_TAGS and re.search(r"\b\d+\b", words_of(element))
        is_apart = (is_alone and element.tag in NAME_TAGS) or self._is_apart(element)
        if not (says or is_template or is_marked or (is_apart and not is_label)):
            return ""
        element.tail = (element.tail or "").strip()[says.end() - 1 if says else 0 :].lstrip(":")
        element.drop_tree()
        return _name_in(element)

    def take_byline(self) -> str:
        """The name in a line such as "by NAME on DAY", wherever that stands."""
        for element in self.candidates():
            is_marked = self._is_apart(element) or role_of(element)
            is_signed = is_marked and (element.tag == "cite" or _BY.match(words_of(element)))
            if (is_signed or _is_byline(element)) and (name := _name_in(element)):
                element.drop_tree()
                return name
        return ""

    def drop_buttons(self) -> None:
        for element in self.candidates():
            leads_away = re.fullmatch("http[^#?]*", element.get("href", ""))
            is_control = (element.tag == "a" and not leads_away) or element.get("class")
            if is_control and _BUTTON.fullmatch(words_of(element)):
                element.drop_tree()

    def drop_rest(self, authors: Container[str]) -> None:
        for element in self.candidates():
            is_control = element.tag == "a" and re.match("#$|javascript:", element.get("href", ""))
            if (is_control or role_of(element)) and not _is_mention(element):
                element.drop_tree()
        # Reply buttons write a linked "@NAME" before the reader's first word.
        for element in self._opening()[-1:]:
            is_written = element.tag == "a" or (element.tag == "span" and element.get("class"))
            if is_written and (words_of(element).startswith("@") or words_of(element) in authors):
                element.tail = (element.tail or "").lstrip(" :,")
                element.drop_tree()

    def candidates(self, *, may_be_all: bool = False) -> list[HtmlElement]:
        """What could be boilerplate: it is short, no quotation, and does not hold the text."""
        quotes = self.comment.iterdescendants("blockquote", "pre", "code")
        quoted = {inner for quote in quotes for inner in quote.iter()}
        whole = "" if may_be_all else words_of(self.comment)
        return [
            element
            for element in self.comment.iterdescendants()
            if element not in self._around
            and element not in quoted
            and len(words := words_of(element)) <= _LONGEST_BOILERPLATE
            and (not words or words != whole)
        ]

    def _is_apart(self, element: HtmlElement) -> bool:
        return set(element.iterancestors()).isdisjoint(self.bodies)

    def _has_text_after(self, element: HtmlElement) -> bool:
        words = words_of(element)
        return bool(words and words_of(self.comment).partition(words)[2])


def _is_only_a_time(element: HtmlElement) -> bool:
    words = words_of(element)
    has_name = any(role_of(e) is Role.AUTHOR for e in element.iter())
    opening = _AROUND_NAME.sub("", f" {before_time(words)}").strip().lower()
    return looks_like_time(words) and not has_name and opening in ("", "posted")


def _is_byline(element: HtmlElement) -> bool:
    """A name and then a time. In a plain paragraph it needs a "by" or a "says" to show it."""
    words = words_of(element)
    opening = before_time(words)
    if (
        not looks_like_time(words)
        or re.match(r"\d+ ", words)
        or not _NAME.fullmatch(_name_in(element))
    ):
        return False
    is_block = element.get("class") or (
        element.tag in ("div", "h4", "h5", "h6") and not holds_text(element)
    )
    return bool(is_block or _BY.match(opening) or _SAYS.search(opening))


def _is_subject(element: HtmlElement) -> bool:
    """To schema.org, a comment's "name" is its subject, which links to the comment."""
    is_name = re.search("name$", element.get("property") or element.get("itemprop") or "")
    return bool(is_name and element.xpath(".//a[contains(@href, '#comment')]"))


def _is_mention(element: HtmlElement) -> bool:
    """An "@NAME" within a paragraph is the reader's own wording."""
    return words_of(element).startswith("@") and element.getparent().tag == "p"


def _name_in(element: HtmlElement) -> str:
    inner = (words_of(e) for e in element.iter(*NAME_TAGS) if "#" not in e.get("href", "")[1:])
    words = element.get("content") or next(filter(None, inner), words_of(element))
    return _AROUND_NAME.sub("", before_time(_SAYS.split(words)[0]).partition(" | ")[0]).strip()
