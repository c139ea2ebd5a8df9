"""Tells what each element of a comment is: its text, or else its author, time, votes or buttons.

The parts are known by the usual words in class names, and by what a page's comments have in common.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache

from lxml.html import HtmlElement

from scraping.comments.times import looks_like_time
from scraping.extraction.boilerplate import name_words


class Role(Enum):
    AUTHOR = auto()
    AVATAR = auto()
    TIME = auto()
    VOTES = auto()
    OTHER = auto()


# Each matches the end of one name, as `name_words` gives it. The first that matches counts.
_ROLE_NAMES = {
    Role.AVATAR: r"avatar|gravatar|userpic",
    Role.OTHER: r"label|badge|says",
    Role.AUTHOR: r"\bfn|((?<!post)(?<!post )author|user|commenter|nick) ?(name|link)?|\bname"
    r"|(screen|display)name|autore?|auteur|creator|poster|pseudo|verfasser|nutzer|usuario",
    Role.TIME: r"(?<!up)date|time|timestamp|posted|created|published|datum|fecha|\bage|\bago",
    Role.VOTES: r"(vote|like|recommend)s? ?(count|result|total|number|score)|upvote count"
    r"|\b(likes|votes|score|karma)",
    None: r"\b(text|content|body|message)",
}
_TEXT_NAMES = re.compile(rf"({_ROLE_NAMES[None]}) ?($|\|)")
_OTHER_NAMES = re.compile(
    r"(meta|metadata|postinfo|\b(head|header|footer|info|vote|like|rating|actions?|tools|toolbar"
    r"|controls|options|buttons?|btn|links|share|edited|readmore|moderation|signature|reply ?to"
    r"|reply|report|flag|permalink|(reply|edit|like) link|sr only|screen reader text)) ?($|\|)"
)
_PROFILE = re.compile(r"/(?:u|users?|members?|profile?s?|people|perfil)/[^/]+/?$")
REPLY_WORDS = (
    "reply|antworten|antwort|répondre|responder|rispondi|beantwoorden|reageer|svara|svar|vastaa"
    "|odpowiedz|odpovědět|válasz|răspunde|yanıtla|cevapla|ответить|відповісти|απάντηση|balas"
    "|trả lời|回复|回覆|返信|답글|رد|הגב"
)
_TO_THIS = r"(?: (?:to this|à ce|a este|a questo|auf diesen) [ck]omm?ent\w*)?"
REPLY = re.compile(rf"\W*(?:{REPLY_WORDS}){_TO_THIS}\W*", re.IGNORECASE)
NAME_TAGS = frozenset({"a", "b", "cite", "h2", "h3", "h4", "h5", "h6", "strong"})
# What readers' own formatting is made of.
_FORMATTING = NAME_TAGS | {
    "blockquote", "br", "code", "del", "em", "font", "i", "li", "ol", "p", "pre", "q", "s", "small",
    "span", "u", "ul",
}  # fmt: skip


def words_of(element: HtmlElement) -> str:
    return " ".join("".join(element.itertext()).split())


@lru_cache(maxsize=8192)
def joined_names(*attributes: str | None) -> str:
    return "|".join(map(name_words, filter(None, attributes)))


def role_of(element: HtmlElement) -> Role | None:
    """What its markup says that it is. None for the text, and for what says nothing."""
    get = element.get
    if element.tag == "time":
        return Role.TIME
    role = _role_by_names(get("class"), get("itemprop") or get("property") or get("rel"))
    if role and len(element) and any(map(_is_comment_text, element.iterdescendants("div", "p"))):
        return None  # A wrapper such as "comment-info" may hold the text too.
    if not role and element.tag == "a" and _PROFILE.search(get("href", "")):
        return Role.AUTHOR if not (element.getparent().text or "").strip() else None
    return role or (Role.OTHER if element.tag in ("header", "footer") else None)


@lru_cache(maxsize=4096)
def _role_by_names(*attributes: str | None) -> Role | None:
    names = joined_names(*attributes)
    if "comment" in names.split("|"):
        return None  # A whole comment, whose other classes describe its author.
    for role, pattern in _ROLE_NAMES.items():
        if re.search(rf"({pattern}) ?($|\|)", names):
            return role
    return Role.OTHER if _OTHER_NAMES.search(names) else None


def find_bodies(comments: Sequence[HtmlElement]) -> list[list[HtmlElement]]:
    """For each comment, what holds its text: the place in the template with the most free text."""
    weights: Counter[tuple[object, ...]] = Counter()
    seen: set[str] = set()
    places = []
    for comment in comments:
        holders: defaultdict[tuple[object, ...], dict[HtmlElement, None]] = defaultdict(dict)
        for holder, text in _free_text(comment, comment):
            # Labels recur, and a name or a label is seldom a sentence long.
            weights[_place(holder, comment)] += 0 if text in seen else max(1, len(text) - 10)
            holders[_place(holder, comment)][holder] = None
            seen.add(text)
        places.append(holders)
    ranked = [place for place, _ in weights.most_common()]
    bodies = []
    for comment, holders in zip(comments, places, strict=True):
        usual = [e for e in comment.iter() if ranked and _place(e, comment) == ranked[0]]
        usual = [e for e in usual if len(e) or words_of(e)]
        own = usual or next((list(holders[place]) for place in ranked if place in holders), [])
        bodies.append(list(dict.fromkeys(_widened(body, comment) for body in own)) or [comment])
    return bodies


def _free_text(element: HtmlElement, holder: HtmlElement) -> Iterator[tuple[HtmlElement, str]]:
    for text in (element.text, *(child.tail for child in element)):
        text = (text or "").strip()
        if text and (may_be_text(element) or len(text) >= 80 or not looks_like_time(text)):
            yield holder, text
    for child in element:
        if not (role_of(child) and len(words_of(child)) < 80):
            is_holder = child.tag not in _FORMATTING or holds_text(child)
            yield from _free_text(child, child if is_holder else holder)


def may_be_text(element: HtmlElement) -> bool:
    return is_plain(element) or holds_text(element)


def _is_comment_text(element: HtmlElement) -> bool:
    return bool(
        re.search(r"comment ?(text|content|body)($|\|)", name_words(element.get("class", "")))
    )


def holds_text(element: HtmlElement) -> bool:
    names = joined_names(element.get("class"), element.get("itemprop") or element.get("property"))
    return bool(_TEXT_NAMES.search(names))


def _place(element: HtmlElement, comment: HtmlElement) -> tuple[object, ...]:
    """Equal for the same part of each comment."""
    if element is comment:
        return ()
    name = name_words(element.get("class", "")).partition("|")[0]
    parent = element.getparent()
    return (
        (element.tag, name)
        if name
        else (element.tag, parent.index(element), *_place(parent, comment))
    )


def _widened(body: HtmlElement, comment: HtmlElement) -> HtmlElement:
    """Readers paste blocks of their own, so a nameless one may be only a part of the text."""
    for outer in () if holds_text(body) or body is comment else body.iterancestors():
        if outer is comment or any(role_of(e) in (Role.AUTHOR, Role.TIME) for e in outer.iter()):
            break
        if holds_text(outer):
            return outer
    return body


def is_plain(element: HtmlElement) -> bool:
    """A paragraph as readers' own are."""
    return element.tag == "p" and not len(element) and not element.get("class")
