"""Comments in another language than their article, which for that reason share no words with it."""

from functools import cache

import stopwordsiso

from models_core.alignment.evidence.passage import Passage
from models_core.text.frequency import word_frequency, word_list
from models_core.text.language import UNKNOWN, detect_language

_COMMON_WORD = 2e-5


def may_be_foreign(comment: Passage, language: str) -> bool:
    said = [word for word in comment.words if not word[0].isdigit()]
    # Other languages' word lists are full of English, so the shortcut holds for English alone.
    if language == "en" and _passes_for_english(said):
        return False
    return detect_language(" ".join(said)) not in (language, UNKNOWN)


def _passes_for_english(said: list[str]) -> bool:
    """The classifier is slow to load and guesses wildly at a few words, so it needs a cause."""
    uncommon = [word for word in said if word_frequency(word, "en") < _COMMON_WORD]
    if 2 * len(uncommon) < len(said):
        return True
    if any(not word.isascii() or word in _foreign_stop_words() for word in uncommon):
        return False
    unlisted = sum(word not in word_list("en") for word in uncommon)
    return unlisted < 2 or 2 * unlisted <= len(said)


@cache
def _foreign_stop_words() -> set[str]:
    return stopwordsiso.stopwords(stopwordsiso.langs() - {"en"})
