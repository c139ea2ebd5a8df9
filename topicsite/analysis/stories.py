"""The stories' part of an analysis: group the corpus, and store the stories that changed."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import OuterRef, Subquery, TextField, Value
from django.db.models.functions import Coalesce

from models_core.stories.terms import boilerplate_terms, without_boilerplate
from topicsite.analysis.encoding import current_encoder, encoder_name
from topicsite.analysis.features import ENCODER_LANGUAGE, OPENINGS, TERMS, load_terms
from topicsite.analysis.linking.store import lock_outlets
from topicsite.analysis.models.stories import Story, StoryArticle, StoryGrouping
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched, insert_rows
from topicsite.support.progress import Progress

_SECONDS_A_DAY = 86_400


class ArticleState(NamedTuple):
    """All that an article's story depends on."""

    pk: int
    outlet: int
    language: str
    published: datetime | None
    made_from: str
    encoder: str


class FoundStory(NamedTuple):
    story: Story  # not saved, and with only its fingerprint if `members` is empty
    members: dict[int, int | None]  # wire groups by article id; empty if it is stored just so


def update(progress: Progress, guard: Callable[[], None]) -> None:
    publish = prepare(progress)
    with transaction.atomic():
        lock_outlets()
        publish()
        guard()


def prepare(progress: Progress) -> Callable[[], None]:
    """Does the slow work, and gives the function that publishes its results."""
    _update_features(progress)
    states = _article_states()
    fingerprint = _fingerprint(states)
    if StoryGrouping.objects.filter(fingerprint=fingerprint).exists():
        return lambda: None

    by_language: dict[str, dict[int, ArticleState]] = defaultdict(dict)
    for state in states:
        by_language[state.language][state.pk] = state
    found = [story for each in by_language.items() for story in _find_stories(*each, progress)]
    return partial(_publish, found, fingerprint)


def _update_features(progress: Progress) -> None:
    articles = Article.objects.all()
    unencoded = OPENINGS.due(articles.filter(language=ENCODER_LANGUAGE))
    if not encoder_name(ENCODER_LANGUAGE):
        OPENINGS.stored().delete()
    elif unencoded.exists() and current_encoder(ENCODER_LANGUAGE, progress):  # Slow, so asked last.
        OPENINGS.update(articles.filter(language=ENCODER_LANGUAGE), progress)
    # Once an encoder has been used, new and changed articles wait for it: one article without a
    # vector would have all stories grouped by words alone.
    if OPENINGS.stored().exists():
        articles = articles.exclude(pk__in=unencoded)
    TERMS.update(articles, progress)


def _article_states() -> list[ArticleState]:
    """In an order that does not depend on when each was stored."""
    encoder = Subquery(OPENINGS.stored().filter(article=OuterRef("pk")).values("encoder"))
    articles = Article.objects.filter(features__kind=TERMS.kind).order_by(
        "outlet__name", "source_id"
    )
    fields = "pk", "outlet", "language", "published", "features__made_from"
    rows = articles.values_list(*fields, Coalesce(encoder, Value(""), output_field=TextField()))
    return list(map(ArticleState._make, rows))


def _fingerprint(states: Iterable[ArticleState]) -> str:
    return hashlib.sha256(repr(list(map(tuple, states))).encode()).hexdigest()


def _find_stories(
    language: str, by_id: dict[int, ArticleState], progress: Progress
) -> Iterator[FoundStory]:
    from models_core.stories.contrast import distinctive_words, wire_groups
    from models_core.stories.features import Articles
    from models_core.stories.grouping import find_stories
    from models_core.stories.index import TfidfIndex

    progress("Grouping articles into stories", 0, 0)
    ids, terms, vectors = load_terms(list(by_id), language)
    states = [by_id[pk] for pk in ids]
    outlets = [state.outlet for state in states]
    boilerplate = boilerplate_terms(terms, outlets)
    terms = without_boilerplate(terms, outlets, boilerplate)
    index = TfidfIndex(terms)
    seconds = [state.published.timestamp() if state.published else np.nan for state in states]
    groups = find_stories(Articles(terms, np.array(seconds) / _SECONDS_A_DAY, vectors), index)

    stored = set(Story.objects.values_list("fingerprint", flat=True))
    for done, group in enumerate(groups):
        progress("Comparing the accounts of each story", done, len(groups))
        story = Story(fingerprint=_fingerprint(states[at] for at in group.members))
        if story.fingerprint in stored:
            yield FoundStory(story, {})
            continue
        by_pk = Article.objects.in_bulk([ids[at] for at in group.members])
        members = [by_pk[pk] for pk in sorted(by_pk)]
        texts_by_outlet = defaultdict(list)
        for article in members:
            texts_by_outlet[article.outlet_id].append(f"{article.title}\n{article.text}")
        typical_first = sorted(members, key=lambda article: article.pk != ids[group.typical])
        story.title = next((each.title for each in typical_first if each.title), "Untitled story")
        story.distinctive_words = distinctive_words(texts_by_outlet, language, index, boilerplate)
        wire = wire_groups([each.text for each in members], [each.outlet_id for each in members])
        yield FoundStory(story, dict(zip(sorted(by_pk), wire, strict=True)))


def _publish(found: list[FoundStory], fingerprint: str) -> None:
    """Stories that have not changed are left alone, and the others keep their ids if they can."""
    from models_core.stories.grouping import match_story_ids

    current = {each.story.fingerprint for each in found if not each.members}
    outdated = {
        pk for pk, key in Story.objects.values_list("pk", "fingerprint") if key not in current
    }
    memberships = StoryArticle.objects.values_list("article", "story")
    earlier = {article: story for article, story in memberships if story in outdated}
    changed = [each for each in found if each.members]
    ids = match_story_ids([list(each.members) for each in changed], earlier)

    for batch in batched(outdated):
        StoryArticle.objects.filter(story__in=batch).delete()
    for batch in batched(outdated - set(ids)):
        Story.objects.filter(pk__in=batch).delete()
    stories = [each.story for each in changed]
    for story, pk in zip(stories, ids, strict=True):
        story.pk = pk
    fields = ["title", "distinctive_words", "fingerprint"]
    Story.objects.bulk_update([story for story in stories if story.pk], fields, batch_size=100)
    Story.objects.bulk_create(story for story in stories if not story.pk)

    # An article may have been deleted since the stories were found.
    present = set(Article.objects.values_list("pk", flat=True))
    rows = (
        (article, story.pk, wire_group)
        for story, members in changed
        for article, wire_group in members.items()
        if article in present
    )
    insert_rows(StoryArticle, ["article", "story", "wire_group"], rows)
    StoryGrouping.objects.update_or_create(pk=1, defaults={"fingerprint": fingerprint})
