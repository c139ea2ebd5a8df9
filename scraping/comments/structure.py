"""Finds the comments in any page by their repeated structure.

First the parts of the page that are about comments are taken, by their names, their heading or
their reply buttons. In them, elements of one tag and class are a candidate template. The template
wins whose elements each hold a name or a time beside text of their own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise, takewhile

from lxml import etree, html
from lxml.html import HtmlElement

from scraping.comments.roles import REPLY, Role, joined_names, may_be_text, role_of, words_of
from scraping.comments.times import looks_like_time

COMMENT_WORD = re.compile(
    r"[ck]omm?[eé]nt(?!ator|ed|at[eu])|reacties?\b|yorum|hozzászól|коммент|комент|σχόλι|bình luận"
    r"|评论|評論|留言|コメント|댓글|تعليق|تعلیق|תגובות|टिप्पण|ความคิดเห็น"
    r"|\b(responses|replies|thoughts on)\b",
    re.IGNORECASE,
)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_COMMENT_NAME = re.compile(
    r"[ck]omm?ent(?!ator|ed|able)|\b(cmt|reacties?|yorum\w*|replies|responses|discussions?|talkback)\b"
)
_ONE_COMMENT = re.compile(
    r"(^|\|)(?!add|new|write|leave)(\w+ )?([ck]omm?ent(ar|aire|ario|arz|o)?|reactie|yorum|cmt)"
    r"( ?(item|entry|single|row|card))?($|\|)"
)
# Lists of other articles' comments, a reporter's live commentary, and links back from blogs.
_ELSEWHERE = re.compile(
    r"\b(recent|latest|most|popular|letzte|neueste|derniers) ?[ck]omm?ent|last ?comments"
    r"|\blive[ -]?(commentary|kommentar\b)"
    r"|\b(ping ?backs?|track ?backs?|pinglist|pings)\b"
)
_NAME_ATTRIBUTES = frozenset({"class", "id", "itemtype", "typeof", "data-testid"})
_NAME_PARTS = re.compile("omm?ent|cmt|reactie|yorum|replies|responses|discuss|ping|track")
_ITEM_ID = re.compile(r"\d{2}|[_-]\d")
_PERMALINK = re.compile(r"([^#?]*)[^#]*#comment")
_QUOTE = re.compile('[“„«「"‘]')
_WORDLESS = ("script", "style", "svg", "template", "textarea", "select", "button", "label")
_INLINE = frozenset({"a", "b", "i", "em", "strong", "small", "code", "cite", "time", "br", "img"})
_SHORT = 80
_DECLARED_BODIES = etree.XPath("//@itemprop[.='articleBody']/..")


@dataclass(slots=True)
class _Content:
    """What an element holds."""

    characters: int = 0
    """Of text that is no link, name, time or button."""
    times: int = 0
    authors: int = 0
    avatars: int = 0
    headlines: int = 0
    """Headings that link elsewhere, as in teasers."""
    signs: int = 0
    """Reply buttons, and elements that are named for comments."""

    def add(self, other: "_Content", factor: int = 1) -> None:
        self.characters += factor * other.characters
        self.times += factor * other.times
        self.authors += factor * other.authors
        self.avatars += factor * other.avatars
        self.headlines += factor * other.headlines
        self.signs += factor * other.signs


def comment_sections(tree: HtmlElement) -> list[HtmlElement]:
    """The outermost parts of the page that are about its comments and do not hold its story."""
    named = {
        element
        for element in tree.iter()
        for attribute, value in element.items()
        if attribute in _NAME_ATTRIBUTES and _is_worth_a_look(value)
    }
    elsewhere = {e for e in named if _is_elsewhere(_names(e))}
    found = {e for e in named - elsewhere if _is_about_comments(_names(e))}
    buttons = [e for e in tree.iter("a", "button", "span") if (t := e.text) and REPLY.fullmatch(t)]
    headings = list(filter(_is_comments_heading, tree.iter(*HEADINGS)))
    if not (found or headings or buttons):
        return []
    headlines = [h for h in tree.iter("h1") if h not in headings]
    # A comment may have an h1 of its own, but not the page's first two.
    marks = [*headlines[:2], *tree.iter("body"), *_DECLARED_BODIES(tree)]
    story = {holder for mark in marks for holder in (mark, *mark.iterancestors())}
    for heading in headings:
        found.update(_under(heading, story))
    for button in buttons if len(buttons) > 1 else ():
        around = list(takewhile(lambda e: e not in story, button.iterancestors()))
        if found.isdisjoint(around[1:]):
            found.update(around[-1:])
    found -= story
    closed = found | (elsewhere - story)
    return sorted((e for e in found if closed.isdisjoint(e.iterancestors())), key=_position)


def comments_headings(tree: HtmlElement) -> list[HtmlElement]:
    """The first heading that counts the comments, as "12 comments" does, if there is one."""
    headings = (h for h in tree.iter(*HEADINGS) if _is_comments_heading(h))
    counted = (h for h in headings if re.search(r"\d", words_of(h)) and h.find(".//a") is None)
    return list(islice(counted, 1))


def find_comments(tree: HtmlElement) -> list[HtmlElement]:
    """The element of each comment, in the page's order. They are copies, free to be changed."""
    root = html.Element("div")
    for section in comment_sections(tree):
        root.append(copied := deepcopy(section))
        copied.tail = None
    _tidy(root)
    contents = _contents(root)
    if _wrap_flat_lists(contents):
        contents = _contents(root)
    templates = defaultdict(list)
    for element, content in contents.items():
        if content.characters and (content.times or content.authors) and element is not root:
            for key in _template_keys(element):
                templates[key].append(element)
    distinct = dict.fromkeys(map(tuple, templates.values()))
    chosen = _chosen([_comments_among(members, contents) for members in distinct])
    if not chosen:
        # Where the markup names nothing, the heading's count may still vouch for a template.
        counts = re.findall(r"\d+", " ".join(map(words_of, comments_headings(root))))
        counted = (members for members in distinct if str(len(members)) in counts)
        chosen = _chosen([_comments_among(each, contents, is_counted=True) for each in counted])
    return [element for element in root.iter() if element in chosen]


def _chosen(candidates: list[dict[HtmlElement, _Content]]) -> dict[HtmlElement, _Content]:
    chosen: dict[HtmlElement, _Content] = {}
    around: set[HtmlElement] = set()
    for candidate in sorted(candidates, key=_score, reverse=True):
        # Replies and featured comments may have a template of their own.
        new = {
            element: own
            for element, own in candidate.items()
            if element not in around and _is_another(element, own, chosen)
        }
        if len(new) > 1 or any(map(_is_item, new)):
            chosen |= new
            around.update(holder for e in new for holder in (e, *e.iterancestors()))
    return chosen


def _score(comments: dict[HtmlElement, _Content]) -> float:
    """Square roots let many comments outscore one list that holds them. Ties go to the outer."""
    return sum(
        (own.characters + _SHORT) ** 0.5 * (2.5 if _is_item(element) else 1) + own.signs / 1000
        for element, own in comments.items()
    )


def _is_another(element: HtmlElement, own: _Content, chosen: dict[HtmlElement, _Content]) -> bool:
    """Whether it is a further comment, and not a part of one that is chosen already."""
    if not chosen:
        return True
    outer = next((chosen[e] for e in element.iterancestors() if e in chosen), None)
    if outer is None:
        return bool(own.times and own.authors)
    is_reply = 0 < own.times < outer.times and 0 < own.authors < outer.authors
    return is_reply and own.characters < outer.characters and _is_item(element)


def _comments_among(
    members: tuple[HtmlElement, ...],
    contents: dict[HtmlElement, _Content],
    *,
    is_counted: bool = False,
) -> dict[HtmlElement, _Content]:
    """Those that look like comments, each with what it holds apart from its replies."""
    own = {element: _Content() for element in members}
    for element in members:
        own[element].add(contents[element])
        if (outer := next((e for e in element.iterancestors() if e in own), None)) is not None:
            own[outer].add(contents[element], -1)
    if 2 * sum(bool(c.headlines) for c in own.values()) > len(own) or _lead_elsewhere(members):
        return {}
    least = 1 if is_counted else 2
    found = {
        element: c
        for element, c in own.items()
        if c.characters
        and bool(c.times) + bool(c.authors or c.avatars) + (bool(c.signs) or _is_item(element))
        >= least
    }
    # The controls of a comment form have an avatar and a name too, but no time.
    is_dated = any(c.times for c in found.values())
    is_wordy = sum(c.characters > _SHORT / 2 for c in found.values()) > 2
    is_named = any(c.authors and _ONE_COMMENT.search(_names(e)) for e, c in found.items())
    return found if is_dated or is_wordy or is_named else {}


def _lead_elsewhere(members: tuple[HtmlElement, ...]) -> bool:
    """Whether they link to several articles, as teasers and lists of the latest comments do."""
    entries = (members if len(members) > 1 else members[0])[:20]  # One may be the list itself.
    if len(set(map(_opening_title, entries)) - {""}) > max(1, len(entries) / 2):
        return True
    links = (
        next(filter(None, map(_PERMALINK.match, e.xpath(".//a/@href"))), None) for e in members[:20]
    )
    articles = {re.sub(r"comment-page|[\W\d]", "", link[1]) for link in links if link}
    return len(articles) > max(1, len(members[:20]) / 2)


def _opening_title(element: HtmlElement) -> str:
    """The words of a link to another page that it opens with, if they are too many for a name."""
    for link in islice(element.iter("a"), 2):
        words = words_of(link)
        is_title = len(words.split()) > 3 and not looks_like_time(words) and not role_of(link)
        if is_title and "#" not in link.get("href", "#") and words_of(element).startswith(words):
            return words
    return ""


def _contents(root: HtmlElement) -> dict[HtmlElement, _Content]:
    contents = {element: _Content() for element in root.iter()}
    for element, content in reversed(contents.items()):
        for text in (element.text, *(child.tail for child in element)):
            if text := text and text.strip():
                if len(text) < _SHORT and looks_like_time(text):
                    content.times += 1
                    content.characters += may_be_text(element)  # A reader may write "At 10:30?"
                elif REPLY.fullmatch(text):
                    content.signs += 1
                else:
                    content.characters += len(text)
        role = role_of(element)
        if element.tag == "blockquote" and not _is_item(element):
            content.times = content.authors = 0
        elif role and content.characters < _SHORT:
            # Blank templates, which a script fills, have the same elements.
            is_filled = bool(
                content.characters or element.get("datetime") or element.get("content")
            )
            content.times = content.times or (is_filled and role is Role.TIME)
            content.authors = content.authors or (is_filled and role is Role.AUTHOR)
            content.avatars = content.avatars or role is Role.AVATAR
            content.characters = 0
        content.headlines += _is_headline(element)
        content.signs += _is_about_comments(_names(element))
        if element.tag == "a" and not content.times:
            content.characters = min(content.characters, 1)  # A comment may be only a link.
        if element is not root:
            contents[element.getparent()].add(content)
    return contents


def _template_keys(element: HtmlElement) -> Iterator[tuple[str, ...]]:
    if element.tag in _INLINE:
        return
    classes = element.get("class", "").split()
    yield from ((element.tag, "class", name) for name in classes)
    if _ITEM_ID.search(element.get("id", "")):
        yield element.tag, "id", re.sub(r"[\da-f]*\d.*", "", element.get("id"))
    if kind := element.get("itemtype") or element.get("typeof") or element.get("data-testid"):
        yield element.tag, "type", kind
    if element.tag in ("li", "article") or "-" in element.tag:
        yield (element.tag,)
    parent = element.getparent()
    yield element.tag, "in", parent.tag, parent.get("class", ""), parent.get("id", "")


def _is_item(element: HtmlElement) -> bool:
    """Whether its markup says that it is one comment, which repetition otherwise shows."""
    names = _names(element)
    is_numbered = _ITEM_ID.search(element.get("id", "")) or element.get("data-comment-id")
    is_entry = is_numbered or element.tag in ("li", "article")
    if element.tag == "li":
        names = "|".join(map(_names, [element, *islice(element.iterancestors(), 2)]))
    is_named = _ONE_COMMENT.search(names) or (is_entry and _is_about_comments(names))
    if not is_named and not (
        is_entry and any(REPLY.fullmatch(a.text or "") for a in element.iter("a"))
    ):
        return False
    return not any(map(_is_comments_heading, element.iter(*HEADINGS)))


def _tidy(root: HtmlElement) -> None:
    for element in list(root.iterdescendants()):
        is_form = element.tag == "form" and element.find(".//textarea") is not None
        is_form = is_form and len(words_of(element)) < 1000  # Some forms wrap the whole thread.
        if is_form or element.get("id") == "respond" or _is_elsewhere(_names(element)):
            element.tag = "template"
        elif element.tag == "button" and REPLY.fullmatch(words_of(element)):
            element.tag = "a"
    etree.strip_elements(root, *_WORDLESS, with_tail=False)
    # A description list has no element for an entry: it is a term and what follows.
    for term in list(root.iter("dt")):
        _wrap([term, *takewhile(lambda e: e.tag == "dd", term.itersiblings())])


def _wrap_flat_lists(contents: dict[HtmlElement, _Content]) -> bool:
    """Where bylines and texts alternate as siblings, gives each comment an element of its own."""
    entries = []
    for parent, content in contents.items():
        if content.times < 2 or may_be_text(parent):
            continue
        children = [c for c in parent if contents[c].characters or contents[c].times]
        dated = [child for child in children if contents[child].times]
        is_alike = len({(e.tag, e.get("class")) for e in dated}) == 1
        are_bylines = all(contents[e].characters < _SHORT / 2 and not _is_item(e) for e in dated)
        if not (len(dated) > 1 and is_alike and are_bylines and len(children) >= 2 * len(dated)):
            continue
        is_below = children[-1] is dated[-1]
        for byline in dated:
            beside = byline.itersiblings(preceding=is_below)
            rest = list(
                takewhile(lambda e: not contents[e].times and not _is_comments_heading(e), beside)
            )
            if any(contents[e].characters for e in rest):
                entries.append([*reversed(rest), byline] if is_below else [byline, *rest])
    for parts in entries:
        _wrap(parts)
    return bool(entries)


def _wrap(parts: list[HtmlElement]) -> None:
    parts[0].addprevious(entry := html.Element("li", id=parts[0].get("id", "")))
    entry.extend(parts)


def _position(element: HtmlElement) -> list[int]:
    path = reversed([element, *element.iterancestors()])
    return [parent.index(child) for parent, child in pairwise(path)]


def _under(heading: HtmlElement, story: set[HtmlElement]) -> list[HtmlElement]:
    """The heading with what follows it, looking past wrappers that hold nothing else."""
    while heading.getnext() is None and heading.getparent() not in story:
        heading = heading.getparent()
    following = takewhile(
        lambda e: e not in story and e.tag not in ("footer", heading.tag), heading.itersiblings()
    )
    return [heading, *following]


def _is_comments_heading(heading: HtmlElement) -> bool:
    """As "12 comments on “…”", and unlike a headline that only uses the word."""
    if heading.tag not in HEADINGS:
        return False
    opening = _QUOTE.split("".join(heading.itertext()))[0]
    if len(opening.split()) > 4 or not COMMENT_WORD.search(opening) or _is_headline(heading):
        return False
    is_counted = re.search(r"\d", opening) or len(opening.split()) == 1
    return not _is_elsewhere(opening.lower()) and bool(is_counted or heading.tag != "h1")


def _is_headline(element: HtmlElement) -> bool:
    if element.tag not in HEADINGS or len(words_of(element).split()) < 4:
        return False
    links = [*element.iter("a"), *element.iterancestors("a")]
    titles = (words_of(a) for a in links if not a.get("href", "#").startswith("#"))
    return any(len(title.split()) > 3 and not looks_like_time(title) for title in titles)


def _names(element: HtmlElement) -> str:
    """The words of its classes, id and declared type."""
    get = element.get
    kind = get("itemtype") or get("typeof") or get("data-testid")
    return joined_names(get("class"), get("id"), kind and re.split("[/:]", kind)[-1])


@lru_cache(maxsize=8192)
def _is_worth_a_look(attribute: str) -> bool:
    """Spares most elements the slower tests for whole names."""
    return bool(_NAME_PARTS.search(attribute.lower()))


@lru_cache(maxsize=8192)
def _is_about_comments(names: str) -> bool:
    return bool(_COMMENT_NAME.search(names))


@lru_cache(maxsize=8192)
def _is_elsewhere(names: str) -> bool:
    return bool(_ELSEWHERE.search(names))
