"""An article's comments: their reply tree, and the list of them under the reader's filters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from django.db.models import F

from topicsite.analysis.models.linking import Label, Verdict
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.fit import Theme
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import matching_among
from topicsite.queries.exports import Row, comment_rows, rows_by_id
from topicsite.queries.themes import find_theme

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
        """Oldest first, and the undated last."""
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

    def parent_of(self, entry: Entry) -> Entry | None:
        return self._by_source_id.get(entry.parent_source_id)

    def branch(self, entry: Entry, belongs: Callable[[Entry], bool]) -> list[Entry]:
        """The comments that replies join to this one without leaving those that belong."""
        above = {entry.pk}
        while (parent := self.parent_of(entry)) and belongs(parent) and parent.pk not in above:
            above.add((entry := parent).pk)
        return list(self._walk([entry], belongs))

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

    def _walk(
        self, starts: Iterable[Entry], belongs: Callable[[Entry], bool] = bool
    ) -> Iterator[Entry]:
        seen = set()
        for start in starts:
            stack = [start]
            while stack:
                entry = stack.pop()
                if entry.pk not in seen and belongs(entry):
                    seen.add(entry.pk)
                    yield entry
                    stack += reversed(self._replies.get(entry.source_id, ()))


class Outcome(NamedTuple):
    label: str
    reason: str

    @property
    def heading(self) -> str:
        return LABELS[self.label]


# A long thread has few distinct ones, and making one for each comment would show in its page time.
_outcome = lru_cache(maxsize=256)(Outcome)


@dataclass(frozen=True)
class Filters:
    label: str = ""
    words: str = ""
    theme: str = ""
    subject: int | None = None
    strictness: str = "usual"
    sort: str = "thread"

    def outcome(self, verdict: Entry | Verdict | None) -> Outcome:
        """A comment's label at this strictness, taken alone. Hot-spots never depend on it."""
        if verdict is None or verdict.label is None or verdict.relevance is None:
            return Outcome(WAITING, "")
        match self.strictness, verdict.label:
            case "lenient", "irrelevant" if verdict.relevance >= SURELY_OFF_TOPIC:
                return Outcome("general", "not surely off-topic")
            case "strict", "general" if verdict.relevance < SURELY_ON_TOPIC:
                return Outcome("irrelevant", "only loosely related")
        return _outcome(verdict.label, verdict.reason or "")

    def outcomes(self, thread: Thread) -> dict[int, Outcome]:
        """What tabs, badges and downloads say. Strictness never tears a reply from its branch."""
        outcomes = {entry.pk: self.outcome(entry) for entry in thread.entries}
        if self.strictness == "usual":
            return outcomes
        for entry in thread.in_thread_order():
            parent = thread.parent_of(entry)
            if not parent or not entry.label or outcomes[entry.pk].label == entry.label:
                continue
            if _is_folded(outcomes[parent.pk].label) == _is_folded(entry.label):
                outcomes[entry.pk] = _outcome(entry.label, entry.reason or "")
        return outcomes


def _is_folded(label: str) -> bool:
    return label == "irrelevant"


class Excerpt(NamedTuple):
    """One page of the list."""

    entries: list[Entry]
    offset: int
    previous: int | None
    """The comment that the page before starts with."""
    next: int | None

    @property
    def end(self) -> int:
        return self.offset + len(self.entries)


class Branch(NamedTuple):
    """An off-topic comment with the off-topic replies that follow from it."""

    root: int
    size: int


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

    @cached_property
    def every_outcome(self) -> dict[int, Outcome]:
        return self.filters.outcomes(self.thread)

    @cached_property
    def _outcome_counts(self) -> Counter[Outcome]:
        return Counter(self.outcomes.values())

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
        if entries is self.thread.entries:
            return self.every_outcome
        return {entry.pk: self.every_outcome[entry.pk] for entry in entries}

    @cached_property
    def tabs(self) -> list[Tab]:
        sizes = Counter({"": len(self.outcomes)})
        for outcome, count in self._outcome_counts.items():
            sizes[outcome.label] += count
        return [
            Tab(label, title, sizes[label])
            for label, title in LABELS.items()
            if label != WAITING or sizes[label] or self.filters.label == WAITING
        ]

    @cached_property
    def off_topic_reasons(self) -> list[tuple[str, int]]:
        counts = self._outcome_counts.most_common()
        return [(reason, count) for (label, reason), count in counts if _is_folded(label)]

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
        return filter(self._is_listed, self._sorted())

    def excerpt(self, length: int, page: int, start: int | None) -> Excerpt:
        """From the comment `start` if the thread has it, or else the page of that number.

        A number alone skips unread comments once an editor has relabelled some out of the list.
        """
        entries: list[Entry] = []
        rest, offset = iter(self._sorted()), (max(page, 1) - 1) * length
        if start in self.every_outcome:
            for entry in rest:
                if entry.pk == start:
                    rest = chain([entry], rest)
                    break
                if self._is_listed(entry):
                    entries.append(entry)
            offset = len(entries)
        if offset >= self.size:
            offset = max(self.size - 1, 0) // length * length
        entries += islice(filter(self._is_listed, rest), max(offset + length + 1 - len(entries), 0))
        previous = entries[max(offset - length, 0)].pk if offset else None
        following = entries[offset + length].pk if len(entries) > offset + length else None
        return Excerpt(entries[offset : offset + length], offset, previous, following)

    def folded(self, entries: Iterable[Entry]) -> dict[int, Branch]:
        """The branch of each that is folded. Off-topic comments are, unless they were asked for."""

        def is_folded(entry: Entry) -> bool:
            return entry.pk in self.outcomes and _is_folded(self.outcomes[entry.pk].label)

        branches: dict[int, Branch] = {}
        for entry in entries:
            if not self.filters.label and is_folded(entry) and entry.pk not in branches:
                is_thread = self.filters.sort == "thread"
                members = self.thread.branch(entry, is_folded) if is_thread else [entry]
                branch = Branch(members[0].pk, len(members))
                branches |= {member.pk: branch for member in members}
        return branches

    def rows(self) -> Iterator[Row]:
        """Every page of the list, for a download."""
        for row in rows_by_id((entry.pk for entry in self.listed()), Comment, comment_rows):
            outcome = self.outcomes[row["pk"]]._asdict() if row["label"] else {}
            yield row | outcome

    def _is_listed(self, entry: Entry) -> bool:
        outcome = self.outcomes.get(entry.pk)
        return outcome is not None and self.filters.label in ("", outcome.label)

    def _sorted(self) -> Iterable[Entry]:
        entries = self.thread.entries
        match self.filters.sort:
            case "oldest":
                return entries
            case "newest":
                dated = self.article.comments.exclude(published=None).count()
                return entries[:dated][::-1] + entries[dated:][::-1]
            case "votes":
                return sorted(entries, key=lambda entry: -(entry.votes or 0))
            case "relevance":
                return sorted(entries, key=lambda entry: -(entry.relevance or 0))
        return self.thread.in_thread_order()

    def _ids_with_words(self) -> Iterable[int]:
        return matching_among(self.article.comments.all(), self.filters.words).values_list(
            "pk", flat=True
        )


def _among(entries: list[Entry], ids: Iterable[int]) -> list[Entry]:
    wanted = set(ids)
    return [entry for entry in entries if entry.pk in wanted]
