"""The words by which a topic is shown over several periods."""

from collections import defaultdict
from collections.abc import Iterable

from topicsite.analysis.models.topics import TopicForm

_SHOWN = 12


def leading_phrases(forms: Iterable[TopicForm]) -> list[str]:
    """Phrases that come early in the forms with most articles, none repeating another's word."""
    weight: dict[str, float] = defaultdict(float)
    for form in forms:
        for place, phrase in enumerate(form.phrases):
            weight[phrase] += form.article_count**0.5 / (place + 2)
    chosen: list[str] = []
    seen: set[str] = set()
    for phrase in sorted(weight, key=weight.__getitem__, reverse=True):
        words = phrase.lower().split()
        if not any(_are_kin(word, other) for word in words for other in seen):
            chosen.append(phrase)
            seen.update(words)
            if len(chosen) == _SHOWN:
                break
    return chosen


def _are_kin(word: str, other: str) -> bool:
    """Such as "Iran" and "Iranian", or "poll" and "polls"."""
    shorter, longer = sorted((word, other), key=len)
    return longer.startswith(shorter) if len(shorter) > 3 else word == other
