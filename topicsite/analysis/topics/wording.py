"""The words by which a topic is shown over several periods."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from models_core.text.tokens import stem
from topicsite.analysis.models.topics import Topic, TopicForm

_SHOWN = 12
_IN_A_NAME = 3
_STEM_LETTERS = 4


def name_among(topic: Topic, words: Sequence[str]) -> str:
    """What to call a topic in days when `words` are its leading phrases.

    Its lasting name, unless that is made of words from other months: a table of January must not
    call a topic by what it turned into in May.
    """
    if topic.name or not words or set(topic.words[:_IN_A_NAME]) <= set(words):
        return str(topic)
    return ", ".join(words[:_IN_A_NAME])


def leading_phrases(forms: Iterable[TopicForm]) -> list[str]:
    """Phrases that come early in the forms with most articles, none repeating another's word."""
    weight: dict[str, float] = defaultdict(float)
    for form in forms:
        for place, phrase in enumerate(form.phrases):
            weight[phrase] += form.article_count**0.5 / (place + 2)
    chosen: list[str] = []
    seen: dict[str, list[str]] = defaultdict(list)
    for phrase in sorted(weight, key=weight.__getitem__, reverse=True):
        words = phrase.lower().split()
        pairs = ((word, other) for word in words for other in seen[stem(word, _STEM_LETTERS)])
        if not any(_are_kin(*pair) for pair in pairs):
            chosen.append(phrase)
            for word in words:
                seen[stem(word, _STEM_LETTERS)].append(word)
            if len(chosen) == _SHOWN:
                break
    return chosen


def _are_kin(word: str, other: str) -> bool:
    """Of two words with one stem: such as "Iran" and "Iranian", or "poll" and "polls"."""
    return word.startswith(other) or other.startswith(word)
