"""What users decide about topics: their names, and words to keep out of them."""

from django.db import transaction

from models_core.text.tokens import words
from models_core.wordgraph.settings import Settings
from topicsite.analysis.models.topics import StopWord, Topic
from topicsite.support.errors import UserError

LONGEST_NAME = 120
LONGEST_STOP_WORD = 60
MOST_STOP_WORDS = 2000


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
