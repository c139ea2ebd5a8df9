"""An article's comments: their reply tree, and the list of them under the reader's filters."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from django.db.models import F, Q

from topicsite.analysis.models.linking import Label, Verdict
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.fit import Theme
from topicsite.corpus.models import Article, Comment
from topicsite.queries.exports import Row, comment_rows, rows_by_id
from topicsite.queries.themes import article_themes, find_theme

WAITING = "waiting"
LABELS = {"": "All", **dict(Label.choices), WAITING: "Not analysed yet"}
# Relevance below which a comment is still folded when lenient, and already folded when strict.
SURELY_OFF_TOPIC = 0.25
SURELY_ON_TOPIC = 0.75


class Entry(NamedTuple):
    """A comment without its text: light enough to sort and filter 20,000 at once."""

    pk: int
    source_id: str
    parent_source_id: str
    votes: int | None
    label: str | None
    """None until the comment is analysed, like the fields after it."""
    relevance: float | None
    reason: str | None
    subject: int | None


class Thread:
    def __init__(self, article: Article) -> None:
        self.article = article

    @cached_property
    def entries(self) -> list[Entry]:
        """Oldest first."""
        comments = self.article.comments.order_by(F("published").asc(nulls_last=True), "pk")
        verdict_fields = (f"verdict__{field}" for field in Entry._fields[4:])
        return list(map(Entry._make, comments.values_list(*Entry._fields[:4], *verdict_fields)))

    @cached_property
    def _by_source_id(self) -> dict[str, Entry]:
        return {entry.source_id: entry for entry in self.entries}

    @cached_property
    def _replies(self) -> dict[str, list[Entry]]:
        replies = defaultdict(list)
        for entry in self.entries:
            replies[entry.parent_source_id].append(entry)
        return replies

    def in_thread_order(self) -> Iterator[Entry]:
        """Each comment followed by its replies."""
        known = self._by_source_id
        roots = (entry for entry in self.entries if entry.parent_source_id not in known)
        # A source's parent ids can form a loop, which no root leads to.
        return self._walk(chain(roots, self.entries))

    def around(self, source_id: str, most_before: int) -> list[Entry]:
        """The comments that one answers, the comment itself, and every reply beneath it."""
        entry = self._by_source_id[source_id]
        found = list(self._walk([entry]))
        for _ in range(most_before):
            parent = self._by_source_id.get(found[0].parent_source_id)
            if parent is None or parent in found:
                break
            found.insert(0, parent)
        return found

    def _walk(self, starts: Iterable[Entry]) -> Iterator[Entry]:
        seen = set()
        for start in starts:
            stack = [start]
            while stack:
                entry = stack.pop()
                if entry.pk not in seen:
                    seen.add(entry.pk)
                    yield entry
                    stack += reversed(self._replies.get(entry.source_id, ()))


class Outcome(NamedTuple):
    label: str
    reason: str

    @property
    def heading(self) -> str:
        return LABELS[self.label]


@dataclass(frozen=True)
class Filters:
    label: str = ""
    words: str = ""
    theme: str = ""
    subject: int | None = None
    strictness: str = "usual"
    sort: str = "thread"

    def outcome(self, verdict: Entry | Verdict | None) -> Outcome:
        """What tabs, badges and downloads say at this strictness. Hot-spots never depend on it."""
        if verdict is None or verdict.label is None or verdict.relevance is None:
            return Outcome(WAITING, "")
        match self.strictness, verdict.label:
            case "lenient", "irrelevant" if verdict.relevance >= SURELY_OFF_TOPIC:
                return Outcome("general", "not surely off-topic")
            case "strict", "general" if verdict.relevance < SURELY_ON_TOPIC:
                return Outcome("irrelevant", "only loosely related")
        return Outcome(verdict.label, verdict.reason or "")


class Tab(NamedTuple):
    label: str
    title: str
    size: int


class Discussion:
    def __init__(self, article: Article, filters: Filters) -> None:
        self.article, self.filters = article, filters
        self.thread = Thread(article)

    @cached_property
    def theme(self) -> Theme | None:
        key = self.filters.theme
        return find_theme(Scope(article=self.article.pk), key) if key else None

    @property
    def theme_choices(self) -> list[Theme]:
        """The chosen one is always among them, or the menu would say "Any"."""
        themes = article_themes(self.article.pk)
        if self.filters.theme and all(theme.key != self.filters.theme for theme in themes):
            themes.append(self.theme or Theme(self.filters.theme, "An earlier theme", []))
        return themes

    @cached_property
    def outcomes(self) -> dict[int, Outcome]:
        """Of each comment that passes every filter but the label."""
        filters, entries = self.filters, self.thread.entries
        if filters.subject is not None:
            on_topic = (entry for entry in entries if entry.label != Label.IRRELEVANT)
            entries = [entry for entry in on_topic if entry.subject == filters.subject]
        if filters.theme:
            entries = _among(entries, self.theme.comment_ids if self.theme else [])
        if filters.words:
            entries = _among(entries, self._ids_with_words())
        return {entry.pk: filters.outcome(entry) for entry in entries}

    @cached_property
    def tabs(self) -> list[Tab]:
        sizes = Counter(outcome.label for outcome in self.outcomes.values())
        sizes[""] = len(self.outcomes)
        return [
            Tab(label, title, sizes[label])
            for label, title in LABELS.items()
            if label != WAITING or sizes[label] or self.filters.label == WAITING
        ]

    @cached_property
    def off_topic_reasons(self) -> list[tuple[str, int]]:
        folded = (reason for label, reason in self.outcomes.values() if label == "irrelevant")
        return Counter(folded).most_common()

    @cached_property
    def waiting_count(self) -> int:
        return sum(entry.label is None for entry in self.thread.entries)

    @property
    def has_votes(self) -> bool:
        return any(entry.votes is not None for entry in self.thread.entries)

    @property
    def size(self) -> int:
        return next(tab.size for tab in self.tabs if tab.label == self.filters.label)

    def listed(self) -> Iterator[Entry]:
        """Lazily, so that a long thread is put in order only as far as the page that is read."""
        outcomes, label = self.outcomes, self.filters.label
        passing = (entry for entry in self._sorted() if entry.pk in outcomes)
        return (entry for entry in passing if not label or outcomes[entry.pk].label == label)

    def rows(self) -> Iterator[Row]:
        """Every page of the list, for a download."""
        for row in rows_by_id((entry.pk for entry in self.listed()), Comment, comment_rows):
            outcome = self.outcomes[row["pk"]]._asdict() if row["label"] else {}
            yield row | outcome

    def _sorted(self) -> Iterable[Entry]:
        entries = self.thread.entries
        match self.filters.sort:
            case "oldest":
                return entries
            case "newest":
                return entries[::-1]
            case "votes":
                return sorted(entries, key=lambda entry: -(entry.votes or 0))
            case "relevance":
                return sorted(entries, key=lambda entry: -(entry.relevance or 0))
        return self.thread.in_thread_order()

    def _ids_with_words(self) -> Iterable[int]:
        comments = self.article.comments.all()
        for word in self.filters.words.split():
            # SQLite's quick match ignores the case of English letters only.
            match = Q(text__icontains=word) if word.isascii() else Q(text__iregex=re.escape(word))
            comments = comments.filter(match)
        return comments.values_list("pk", flat=True)


def _among(entries: list[Entry], ids: Iterable[int]) -> list[Entry]:
    wanted = set(ids)
    return [entry for entry in entries if entry.pk in wanted]
