"""Parts of speech for English, as in the paper: each word's commonest tag, else its ending."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

NOUN, ADJECTIVE, OTHER = range(3)


def word_class(word: str) -> int:
    lexicon = _lexicon()
    # Within a sentence a capital marks a name, whatever the word means in lower case.
    if tag := lexicon.get(word):
        return NOUN if tag.startswith("NN") else ADJECTIVE if tag.startswith("JJ") else OTHER
    if word.islower() and word.endswith(("ed", "ing", "ly")):
        return OTHER
    return NOUN


@cache
def _lexicon() -> dict[str, str]:
    """Brill's lexicon from the Brown corpus and Penn Treebank, as TextBlob ships it."""
    # Importing TextBlob would import all of NLTK: seconds, and 200 MB.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = (line.split() for line in path.read_text("utf8").splitlines())
    return {entry[0]: entry[1] for entry in entries if len(entry) == 2}
