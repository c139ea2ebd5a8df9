"""The list of an article's comments under its filters."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

from django.db.models import Q

from topicsite.analysis.models.linking import Label
from topicsite.analysis.themes.queries import article_themes, find_theme
from topicsite.analysis.themes.selection import CommentSelection
from topicsite.analysis.themes.store import Theme
from topicsite.corpus.models import Article, Comment
from topicsite.dashboard.reader.cards import Card, cards_of
from topicsite.dashboard.reader.filters import GROUPS, WAITING, Filters, Outcome
from topicsite.dashboard.reader.thread import Entry, Thread
from topicsite.queries.exports import Row, comment_rows
from topicsite.support.bulk import batched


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
    def _theme_lookup(self) -> tuple[Theme | None, bool]:
        selection, key = CommentSelection(article=self.article.pk), self.filters.theme
        return find_theme(selection, key) if key else (None, False)

    @property
    def theme(self) -> Theme | None:
        return self._theme_lookup[0]

    @property
    def theme_is_pending(self) -> bool:
        return self._theme_lookup[1]

    @property
    def theme_choices(self) -> list[Theme]:
        """The chosen one is always among them, or the menu would say "Any"."""
        themes = article_themes(self.article)
        if self.filters.theme and all(theme.key != self.filters.theme for theme in themes):
            themes.append(self.theme or Theme(self.filters.theme, "An earlier theme", []))
        return themes

    @cached_property
    def _outcomes(self) -> dict[int, Outcome]:
        """Of each comment that passes every filter but the label."""
        filters, entries = self.filters, self.thread.entries
        if filters.subject is not None:
            entries = [
                entry
                for entry in entries
                if entry.subject == filters.subject and entry.label != Label.IRRELEVANT
            ]
        if filters.theme:
            entries = _among(entries, self.theme.comment_ids if self.theme else [])
        if filters.words:
            entries = _among(entries, self._ids_with_words())
        return {entry.pk: filters.outcome(entry) for entry in entries}

    @cached_property
    def tabs(self) -> list[Tab]:
        sizes = Counter(outcome.label for outcome in self._outcomes.values())
        sizes[""] = len(self._outcomes)
        return [
            Tab(label, title, sizes[label])
            for label, title in GROUPS.items()
            if label != WAITING or sizes[label] or self.filters.label == WAITING
        ]

    @cached_property
    def off_topic_reasons(self) -> list[tuple[str, int]]:
        folded = (reason for label, reason in self._outcomes.values() if label == "irrelevant")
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
        outcomes, label = self._outcomes, self.filters.label
        passing = (entry for entry in self._sorted() if entry.pk in outcomes)
        return (entry for entry in passing if not label or outcomes[entry.pk].label == label)

    def runs(self, places: Sequence[int]) -> list[Run]:
        """One page of the list. Off-topic comments are folded unless they were asked for."""
        entries = list(islice(self.listed(), places[0], places[-1] + 1)) if places else []
        folded = {
            entry.pk: self._outcomes[entry.pk].reason
            for entry in entries
            if not self.filters.label and self._outcomes[entry.pk].label == Label.IRRELEVANT
        }
        ids = [entry.pk for entry in entries]
        cards = cards_of(ids, self.filters, self.filters.sort == "thread", folded)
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
            for entry in entries:
                outcome = self._outcomes[entry.pk]._asdict() if entry.label else {}
                yield rows[entry.source_id] | outcome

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
