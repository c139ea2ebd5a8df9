"""Comments in another language than their article, which for that reason share no words with it."""

from models_core.alignment.evidence.passage import Passage
from models_core.alignment.rarity import frequency, word_list
from models_core.text.language import UNKNOWN, detect_language

_COMMON_WORD = 2e-5
_FEW_WORDS = 3


def may_be_foreign(comment: Passage, language: str) -> bool:
    said = [word for word in comment.words if not word[0].isdigit()]
    # Other languages' word lists are full of English, so the shortcut holds for English alone.
    if language == "en" and _plainly_english(said):
        return False
    return detect_language(" ".join(said)) not in (language, UNKNOWN)


def _plainly_english(said: list[str]) -> bool:
    """The classifier is slow to load, and only guesses at a few words."""
    if len(said) <= _FEW_WORDS and all(word in word_list("en") for word in said):
        return True
    return 2 * sum(frequency(word, "en") >= _COMMON_WORD for word in said) > len(said)
