"""The words by which topics are shown: their phrases, users' names, and the site's stop words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction

from models_core.text.tokens import stem, words
from models_core.wordgraph.settings import Settings
from topicsite.analysis.models.topics import StopWord, Topic, TopicSnapshot
from topicsite.support.errors import UserError

_SHOWN = 12
_IN_A_NAME = 3
_STEM_LETTERS = 4

LONGEST_NAME = 120
LONGEST_STOP_WORD = 60
MOST_STOP_WORDS = 2000


def name_among(topic: Topic, phrases: Sequence[str]) -> str:
    """What to call a topic in days when `phrases` lead it.

    Its lasting name, unless that is made of words from other months: a table of January must not
    call a topic by what it turned into in May.
    """
    if topic.name or not phrases or set(topic.words[:_IN_A_NAME]) <= set(phrases):
        return str(topic)
    return ", ".join(phrases[:_IN_A_NAME])


def leading_phrases(snapshots: Iterable[TopicSnapshot]) -> list[str]:
    """Phrases that come early in the largest snapshots, none repeating another's word."""
    weight: dict[str, float] = defaultdict(float)
    for snapshot in snapshots:
        for place, phrase in enumerate(snapshot.phrases):
            weight[phrase] += snapshot.article_count**0.5 / (place + 2)
    chosen: list[str] = []
    seen: dict[str, list[str]] = defaultdict(list)
    for phrase in sorted(weight, key=weight.__getitem__, reverse=True):
        parts = phrase.lower().split()
        pairs = ((word, other) for word in parts for other in seen[stem(word, _STEM_LETTERS)])
        if not any(_is_variant(*pair) for pair in pairs):
            chosen.append(phrase)
            for word in parts:
                seen[stem(word, _STEM_LETTERS)].append(word)
            if len(chosen) == _SHOWN:
                break
    return chosen


def _is_variant(word: str, other: str) -> bool:
    """Whether one word starts with the other, as "Iranian" does with "Iran"."""
    return word.startswith(other) or other.startswith(word)


def rename_topic(topic: Topic, name: str) -> None:
    """An empty name gives the topic its own words back."""
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise UserError(f"A topic’s name can have at most {LONGEST_NAME} characters.")
    topic.name = name
    topic.save(update_fields=["name"])


def edit_stop_words(typed: str, shown: str = "") -> bool:
    """Makes the edit that turned the list `shown` into `typed`. Tells whether that changed any.

    So the words that someone else has added or removed in the meantime stay so.
    """
    before, after = set(shown.split()), {word.lower() for word in words(typed)}
    if any(len(word) > LONGEST_STOP_WORD for word in after):
        raise UserError(f"A stop word can have at most {LONGEST_STOP_WORD} characters.")
    with transaction.atomic():
        stored = set(stop_words())
        added, removed = after - before - stored, (before - after) & stored
        if len(stored) + len(added) - len(removed) > MOST_STOP_WORDS:
            raise UserError(f"There can be at most {MOST_STOP_WORDS:,} stop words.")
        StopWord.objects.filter(word__in=removed).delete()
        StopWord.objects.bulk_create((StopWord(word=word) for word in added), ignore_conflicts=True)
    return bool(added or removed)


def stop_words() -> tuple[str, ...]:
    return tuple(sorted(StopWord.objects.values_list("word", flat=True)))


def site_settings() -> Settings:
    """The default word graph, with this site's stop words."""
    return Settings(stop_words=stop_words())
