"""Comments in a page's own HTML, as an outlet's CSS selectors or `structure` found them."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import replace

from lxml.html import HtmlElement

from scraping.comments.boilerplate import CommentElement, drop_quoted_names, drop_repeated_labels
from scraping.comments.platform import AsOf, Finding, Partial, Platform, Selectors, page_numbers
from scraping.comments.roles import find_bodies, words_of
from scraping.comments.structure import comments_headings
from scraping.comments.times import TimeReader
from scraping.dates import Time, order_shown_by, parse_time
from scraping.markup import element_to_text
from scraping.page import Page, select
from scraping.records import Comment
from scraping.urls import same_site

_NUMBER = re.compile(r"-?\d{1,9}")
_HEADING = ".comments-title, .wp-block-comments-title, h2#comments, h3#comments, .wpdtc"
_READ_MORE = re.compile("read-?more")  # a script fetches the rest, which is not in the page
_REPLIES = re.compile("child|repl|indent|nested|answers", re.IGNORECASE)
_NO_SELECTORS = Selectors(comment="")
_QUOTED = re.compile(r'[“„«「"].*[”“»」"]', re.DOTALL)
_COUNT_WORDS = {
    **dict.fromkeys(["no", "keine", "aucun", "sin", "nessun", "geen"], 0),
    **dict.fromkeys(["one", "ein", "eine", "un", "une", "una", "um", "een", "eén", "één"], 1),
}


class OutletSelectors(Platform):
    name = "selectors"
    label = "CSS selectors"

    def is_present(self) -> bool:
        return self.options.selectors is not None

    def read(self) -> Iterator[Finding]:
        assert self.options.selectors is not None
        selectors = self.options.selectors
        matched = False
        is_empty = stated_counts(self.page) == {0}
        css = selectors.next_page
        for page in linked_pages(self, lambda page: select(page.tree, css) if css else ()):
            comments = list(comments_in(page, selectors))
            yield from comments
            yield AsOf(page.made_at)
            has_text = any(comment.text for comment in comments)
            matched |= has_text
            # After a redesign the selectors match nothing, which must not empty the thread.
            if not (has_text or is_empty) or not page.is_whole:
                yield Partial()
        if not matched and not is_empty:
            yield Partial("The outlet's CSS selectors match no comment on the page.")


def linked_pages(
    platform: Platform, links: Callable[[Page], Iterable[HtmlElement]]
) -> Iterator[Page]:
    """The article's page, then each page of comments that one of a page's `links` leads to."""
    page = platform.page
    seen, waiting = {page.url}, []
    for _ in page_numbers():
        yield page
        for link in links(page):
            url = (page.resolve(link.get("href")) or "").partition("#")[0]
            if url not in seen and same_site(url, page.url):
                seen.add(url)
                waiting.append(url)
        if not waiting:
            return
        page = Page.from_response(platform.fetcher.get(waiting.pop(0)))


def stated_counts(page: Page) -> set[int]:
    """How many comments the page says that it has, in its markup and in their heading."""
    stated = [node.get("commentCount") for node in page.json_ld]
    stated += [0 for node in page.json_ld if node.get("comment") == []]
    marked = select(page.tree, "[itemprop=commentCount]")
    stated += [element.get("content") or element.text_content() for element in marked]
    stated.append(count_in_heading(page))
    return {int(text) for text in map(str, stated) if re.fullmatch(r"\s*[0-9]{1,9}\s*", text)}


def count_in_heading(page: Page) -> int | None:
    headings = select(page.tree, _HEADING) or comments_headings(page.tree)
    # The heading quotes the post's title, whose numbers count no comments.
    words = " ".join(_QUOTED.sub("", words_of(heading)) for heading in headings).lower()
    words = re.sub(r"(?<=\d)[,.](?=\d{3})", "", words)
    if (count := _COUNT_WORDS.get(next(iter(words.split()), ""))) is not None:
        return count
    return max(map(int, re.findall(r"\d{1,9}", words)), default=None)


def own_id(element: HtmlElement) -> str:
    names = ("data-comment-id", "data-id", "id", "itemid")
    return next(filter(None, map(element.get, names)), "")


def comments_in(page: Page, selectors: Selectors) -> Iterator[Comment]:
    return read_elements(page, select(deepcopy(page.tree), selectors.comment), selectors)


def read_elements(
    page: Page,
    elements: list[HtmlElement],
    selectors: Selectors = _NO_SELECTORS,
    identify: Callable[[HtmlElement], str] = own_id,
) -> Iterator[Comment]:
    """The comment in each element, which is used up. One nested in another is a reply to it."""
    matched = set(elements)
    parents = {e: _parent_of(e, matched) for e in elements}
    for element in elements:
        if not matched.isdisjoint(element.iterancestors()):
            element.drop_tree()
    for element in elements:
        drop_quoted_names(element)
    source_ids = list(map(identify, elements))
    # Some templates give every comment the same id.
    uses = Counter(source_ids)
    source_ids = [i if uses[i] == 1 or re.search(r"\d", i) else "" for i in source_ids]
    bodies = (
        [select(e, selectors.text) for e in elements] if selectors.text else find_bodies(elements)
    )
    parts = list(map(CommentElement, elements, bodies))
    times = _time_reader(page, elements)
    details = [_take_details(part, selectors, times) for part in parts]
    # Where all comments without a marked name open with a like element, it is the name.
    openings = [p.opening_name() for p, d in zip(parts, details, strict=True) if not d.author]
    shapes = {None if e is None else (e.tag, e.getparent().tag) for e in openings}
    is_template = len(openings) > 1 and len(shapes) == 1 and None not in shapes
    # Unless it only counts them, as "Comment 1" does.
    names = {words_of(opening) for opening in openings if opening is not None}
    is_template &= len(names) == 1 or len({_NUMBER.sub("", name) for name in names}) > 1
    authors = [
        found.author or part.take_opening_author(is_template=is_template) or part.take_byline()
        for part, found in zip(parts, details, strict=True)
    ]
    drop_repeated_labels(parts)

    ids: dict[HtmlElement | None, str] = {}
    synthetic_ids, known = SyntheticIds(), set(authors)
    for source_id, part, found, author in zip(source_ids, parts, details, authors, strict=True):
        element = part.comment
        part.drop_rest(known)
        text = _text(part)
        ids[element] = source_id or synthetic_ids.of(text, found.published)
        yield replace(
            found,
            id=ids[element],
            text=text,
            parent=ids.get(parents[element]) or found.parent,
            author=author,
            url=f"{page.url}#{element.get('id')}" if element.get("id") else "",
        )


def _parent_of(element: HtmlElement, comments: set[HtmlElement]) -> HtmlElement | None:
    """The comment around it, or else the one that its list of replies follows."""
    if (outer := next((e for e in element.iterancestors() if e in comments), None)) is not None:
        return outer
    for holder in element.iterancestors():
        is_list = holder.tag in ("ul", "ol") or _REPLIES.search(holder.get("class", ""))
        if is_list and (before := holder.getprevious()) in comments:
            return before
    return None


def _time_reader(page: Page, elements: list[HtmlElement]) -> TimeReader:
    """01/02/2026 is read as the thread's other dates are, or else as the page's language does."""
    language = page.tree.get("lang", "").lower().replace("_", "-")
    orders = set(filter(None, map(order_shown_by, map(words_of, elements[:100]))))
    if not orders and language not in ("", "en"):
        orders = {"mdy" if language == "en-us" else "dmy"}
    return TimeReader(language.partition("-")[0], orders.pop() if len(orders) == 1 else None)


def _take_details(part: CommentElement, selectors: Selectors, times: TimeReader) -> Comment:
    """By the selectors, and by the usual marks for what they do not find."""
    clock = _take(part.comment, selectors.time)
    votes = _NUMBER.search(_value(_take(part.comment, selectors.votes)).replace(",", ""))
    author = _value(_take(part.comment, selectors.author))
    published = None
    if clock is not None:
        published = parse_time(_value(clock, "datetime", "title")) or times.of(clock)
    published = published or part.take_time(times)
    parent = part.take_parent()
    part.drop_buttons()
    marked_author = part.take_marked_author()
    return Comment(
        id="",
        text="",
        parent=parent,
        author=author or marked_author,
        published=published,
        votes=int(votes[0]) if votes else part.take_votes(),
        is_truncated=any(_READ_MORE.search(e.get("class", "")) for e in part.comment.iter()),
    )


class SyntheticIds:
    """Ids for comments that have none. They hold nothing of the author's name."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def of(self, text: str, published: Time | None) -> str:
        digest = hashlib.sha256(f"{published}\n{text}".encode()).hexdigest()[:16]
        self._seen[digest] += 1
        return f"{digest}-{self._seen[digest]}"


def _take(comment: HtmlElement, css: str) -> HtmlElement | None:
    """The first match, which is cut out so that it is not read as text."""
    found = next((e for e in select(comment, css) if e is not comment), None) if css else None
    if found is not None:
        found.drop_tree()
    return found


def _value(element: HtmlElement | None, *attributes: str) -> str:
    if element is None:
        return ""
    provided = filter(None, map(element.get, ("content", *attributes)))
    return " ".join(next(provided, element.text_content()).split())


def _text(part: CommentElement) -> str:
    left = set(part.comment.iter())
    texts = (e.get("content") or element_to_text(e) for e in part.bodies if e in left)
    return "\n\n".join(filter(None, texts))
