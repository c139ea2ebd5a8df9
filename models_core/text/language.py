"""Which language a text is in."""

import threading

from models_core.text.stopwords import DISTINCTLY_ENGLISH

UNKNOWN = "und"
_SAMPLE_CHARACTERS = 1000
_PLAINLY_ENGLISH_SHARE = 0.15
# Threads that start together would each load the classifier.
_classifying = threading.Lock()


def detect_language(text: str) -> str:
    """A language code such as "en", or UNKNOWN for a text without letters."""
    sample = text[:_SAMPLE_CHARACTERS]
    if not any(character.isalpha() for character in sample):
        return UNKNOWN
    # The classifier takes half a second to load, which English prose need not wait for.
    words = sample.lower().split()
    english = sum(word in DISTINCTLY_ENGLISH for word in words)
    if english >= max(2, _PLAINLY_ENGLISH_SHARE * len(words)):
        return "en"

    import py3langid

    with _classifying:
        return py3langid.classify(sample)[0]
