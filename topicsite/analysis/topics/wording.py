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
            weight[phrase] += form.article_count / (place + 2)
    chosen: list[str] = []
    seen: set[str] = set()
    for phrase in sorted(weight, key=weight.__getitem__, reverse=True):
        if seen.isdisjoint(words := phrase.lower().split()):
            chosen.append(phrase)
            seen.update(words)
    return chosen[:_SHOWN]
