"""The list of an article's comments under its filters."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

from django.db.models import Q

from topicsite.analysis.exports import Row, comment_rows
from topicsite.analysis.models.linking import Label
from topicsite.analysis.themes.queries import theme_comment_ids
from topicsite.bulk import batched
from topicsite.corpus.models import Article, Comment
from topicsite.dashboard.reader.cards import Card, cards_of
from topicsite.dashboard.reader.filters import GROUPS, WAITING, Filters, reason_to_fold
from topicsite.dashboard.reader.thread import Entry, Thread


class Tab(NamedTuple):
    label: str
    title: str
    size: int


class Run(NamedTuple):
    """Neighbours in the list that are all open, or all folded for these reasons."""

    cards: list[Card]
    reasons: list[str]


class Discussion:
    def __init__(self, article: Article, filters: Filters) -> None:
        self.article, self.filters = article, filters
        self.thread = Thread(article)

    @cached_property
    def _theme_ids(self) -> list[int] | None:
        return theme_comment_ids(self.article, self.filters.theme) if self.filters.theme else None

    @property
    def theme_is_gone(self) -> bool:
        return bool(self.filters.theme) and self._theme_ids is None

    @cached_property
    def _groups(self) -> dict[int, str]:
        """The group of each comment that passes every filter but the label."""
        filters, entries = self.filters, self.thread.entries
        if filters.subject is not None:
            entries = [
                entry
                for entry in entries
                if entry.subject == filters.subject and entry.label != Label.IRRELEVANT
            ]
        if filters.theme:
            entries = _among(entries, self._theme_ids or [])
        if filters.words:
            entries = _among(entries, self._ids_with_words())
        return {entry.pk: filters.group_of(entry) for entry in entries}

    @cached_property
    def tabs(self) -> list[Tab]:
        sizes = Counter(self._groups.values())
        sizes[""] = len(self._groups)
        return [
            Tab(label, title, sizes[label])
            for label, title in GROUPS.items()
            if label != WAITING or sizes[label] or self.filters.label == WAITING
        ]

    @cached_property
    def off_topic_reasons(self) -> list[tuple[str, int]]:
        folded = (each for each in self.thread.entries if self._groups.get(each.pk) == "irrelevant")
        return Counter(map(reason_to_fold, folded)).most_common()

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
        groups, label = self._groups, self.filters.label
        passing = (entry for entry in self._sorted() if entry.pk in groups)
        return (entry for entry in passing if not label or groups[entry.pk] == label)

    def runs(self, places: Sequence[int]) -> list[Run]:
        """One page of the list. Off-topic comments are folded unless they were asked for."""
        entries = list(islice(self.listed(), places[0], places[-1] + 1)) if places else []
        folded = {
            entry.pk: reason_to_fold(entry)
            for entry in entries
            if not self.filters.label and self._groups[entry.pk] == Label.IRRELEVANT
        }
        cards = cards_of([entry.pk for entry in entries], self.filters.sort == "thread", folded)
        runs = []
        for is_folded, neighbours in groupby(cards, lambda card: card.comment.pk in folded):
            run = list(neighbours)
            reasons = dict.fromkeys(folded[card.comment.pk] for card in run if is_folded)
            runs.append(Run(run, list(reasons)))
        return runs

    def rows(self) -> Iterator[Row]:
        """Every page of the list, for a download."""
        for entries in batched(self.listed()):
            comments = Comment.objects.filter(pk__in=[entry.pk for entry in entries])
            rows = {row["id"]: row for row in comment_rows(comments)}
            yield from (rows[entry.source_id] for entry in entries)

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
