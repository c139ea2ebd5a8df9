"""An article's comments without their text: light enough to sort and filter 20,000 at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from django.db.models import F

from topicsite.corpus.models import Article


class Entry(NamedTuple):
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
            waiting = [start]
            while waiting:
                entry = waiting.pop()
                if entry.pk not in seen:
                    seen.add(entry.pk)
                    yield entry
                    waiting += reversed(self._replies.get(entry.source_id, ()))
