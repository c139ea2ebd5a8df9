"""How a comment or a sentence is written, whatever it is about and in any language."""

import math
import re
from collections.abc import Sequence

import numpy as np

from models_core.alignment.tokenized import Tokenized
from models_core.text.tokens import URL

_BARE_ADDRESS = re.compile(r"(?:^| )[a-z0-9-]{4,40}\.[a-z]{3,7}(?:$|[ /!])")
_QUOTATION_MARK = re.compile(r"[\"“”„«»]")
_CHARACTERS_READ = 600


def comment_style(comment: Tokenized) -> dict[str, float]:
    prose, links = URL.subn(" ", comment.text)
    prose = prose[:_CHARACTERS_READ]
    has_link = bool(links or _BARE_ADDRESS.search(prose))
    length = len(comment.words)
    return {
        "length": math.log1p(min(length, 400)),
        "brevity": 4 / (4 + length),
        "has_link": float(has_link),
        "bare_link": has_link * 6 / (6 + length),
        "capitals": sum(map(str.isupper, prose)) / (len(prose) + 20),
        "exclamations": math.log1p(min(prose.count("!"), 6)),
        "asks": float("?" in prose),
        "opens_with_quote": float(prose[:1] == ">" or bool(_QUOTATION_MARK.match(prose))),
    }


def sentence_style(title: Tokenized, sentences: Sequence[Tokenized]) -> dict[str, np.ndarray]:
    """Features of the sentences alone, which make some draw comments at all."""
    places = np.arange(len(sentences))
    return {
        "sentence_place": places / (len(sentences) + 5),
        "sentence_opens": 1 / (1 + places),
        "sentence_closes": 1 / (len(sentences) - places),
        "sentence_length": np.log1p([min(len(sentence.words), 60) for sentence in sentences]),
        "sentence_brevity": np.array([4 / (4 + len(sentence.words)) for sentence in sentences]),
        "sentence_has_quote": np.array([bool(_QUOTATION_MARK.search(s.text)) for s in sentences]),
        "sentence_is_title": np.array([sentence.words == title.words for sentence in sentences]),
    }
