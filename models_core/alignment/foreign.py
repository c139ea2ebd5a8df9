"""Comments in another language than their article, which share no words with it for that reason."""

from models_core.alignment.evidence.passage import Passage
from models_core.alignment.rarity import frequency
from models_core.text.language import UNKNOWN, detect_language

_COMMON_WORD = 2e-5


def may_be_foreign(comment: Passage, language: str) -> bool:
    said = [word for word in comment.words if not word[0].isdigit()]
    common = sum(frequency(word, language) >= _COMMON_WORD for word in said)
    # Other languages' word lists are full of English, so the shortcut holds for English alone.
    if language == "en" and 2 * common > len(said):
        return False
    return detect_language(" ".join(said)) not in (language, UNKNOWN)
