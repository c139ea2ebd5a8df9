"""Grouping the whole corpus into stories, and describing those that changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from models_core.stories.contrast import distinctive_words, wire_groups
from models_core.stories.features import Articles
from models_core.stories.grouping import find_stories
from models_core.stories.index import TfidfIndex
from models_core.stories.terms import boilerplate_terms, without_boilerplate
from topicsite.analysis.models.stories import Story
from topicsite.analysis.stories.vectors import ArticleState, fingerprint_of, load_vectors
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched
from topicsite.support.progress import Progress

_SECONDS_A_DAY = 86_400


class Description(NamedTuple):
    title: str
    distinctive_words: dict[int, list[str]]
    wire_groups: dict[int, int | None]


class FoundStory(NamedTuple):
    articles: list[int]
    fingerprint: str
    description: Description | None
    """None for a story that is stored just so already."""


def find_all_stories(states: Sequence[ArticleState], progress: Progress) -> list[FoundStory]:
    by_language: dict[str, dict[int, ArticleState]] = defaultdict(dict)
    for state in states:
        by_language[state.language][state.pk] = state
    stored = set(Story.objects.values_list("fingerprint", flat=True))
    return [
        story for articles in by_language.values() for story in _find(articles, stored, progress)
    ]


def _find(
    by_id: dict[int, ArticleState], stored: set[str], progress: Progress
) -> Iterator[FoundStory]:
    progress("Grouping articles into stories", 0, 0)
    ids, terms, vectors = load_vectors(list(by_id))
    states = [by_id[pk] for pk in ids]
    outlets = [state.outlet for state in states]
    boilerplate = boilerplate_terms(terms, outlets)
    terms = without_boilerplate(terms, outlets, boilerplate)
    index = TfidfIndex(terms)
    seconds = [state.published.timestamp() if state.published else np.nan for state in states]
    groups = find_stories(Articles(terms, np.array(seconds) / _SECONDS_A_DAY, vectors), index)
    for done, group in enumerate(groups):
        progress("Comparing the texts_by_outlet of each story", done, len(groups))
        members = [states[position] for position in group.members]
        fingerprint = fingerprint_of(members)
        description = None
        if fingerprint not in stored:
            description = _describe(members, ids[group.typical], index, boilerplate)
        yield FoundStory([member.pk for member in members], fingerprint, description)


def _describe(
    members: list[ArticleState], typical: int, index: TfidfIndex, boilerplate: dict[int, np.ndarray]
) -> Description:
    ids, outlets, titles, texts = [], [], [], []
    for batch in batched(sorted(member.pk for member in members)):
        for article in Article.objects.filter(pk__in=batch).order_by("pk"):
            ids.append(article.pk)
            outlets.append(article.outlet_id)
            titles.append(article.title)
            texts.append(article.text)
    texts_by_outlet = defaultdict(list)
    for outlet, title, text in zip(outlets, titles, texts, strict=True):
        texts_by_outlet[outlet].append(f"{title}\n{text}")
    headlines = dict(zip(ids, titles, strict=True))
    return Description(
        headlines.get(typical) or next(filter(None, titles), "Untitled story"),
        distinctive_words(texts_by_outlet, members[0].language, index, boilerplate),
        dict(zip(ids, wire_groups(texts, outlets), strict=True)),
    )
