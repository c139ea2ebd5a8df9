"""How a comment or a sentence is written, whatever it is about."""

import re
from collections.abc import Sequence

import numpy as np

from models_core.alignment.evidence.passage import Passage
from models_core.text.tokens import URL

_PROMOTION = re.compile(
    r"\b(?:subscri\w+|sub(?:s| 4| for| to| me)|check (?:out|my|this|it out|me)|follow (?:me|my|us)"
    r"|(?:my|our) (?:new |first )?(?:chann?el+|videos?|music|songs?|page|profile|site|website|blog)"
    r"|(?:like|share) (?:this|my|if)|click|visit (?:my|our|this)|gift ?cards?|promo code|giveaway"
    r"|(?:make|earn|win)\w* (?:\w+ ){0,2}(?:money|cash|\W?\d)|from home|free \w+ (?:at|here|now)"
    r"|whatsapp|telegram|dm me|contact (?:me|him|her|us)|sign up|buy now|order now|discount|casino"
    r"|please|pl[sz]+|guys)"
)
_ABOUT_THE_PAGE = re.compile(
    r"\b(?:paywall\w*|archive|dupe|duplicate|[du]\w*voted?s?|flagged|moderat\w+|mods|typo|threads?"
    r"|comments?|discussion|link|url|cookies?|website|thanks?|thank you|sorry|lol|haha)\b"
)
_ABOUT_THE_ARTICLE = re.compile(
    r"\b(?:articles?|tfa|authors?|headline|title|paragraph|sentence|study|report|quote[sd]?"
    r"|says|said|mention\w*|states|claims?|according)\b"
)
_SECOND_PERSON = re.compile(r"\byou(?:r|rs|rself)?\b")
_FIRST_PERSON = re.compile(r"\b(?:i|me|my)\b")
_QUOTATION_MARK = re.compile(r"[\"“”„«»]")
_DIGIT = re.compile(r"\d")


def comment_style(comment: Passage) -> dict[str, float]:
    prose, links = URL.subn(" ", comment.text)
    lower = prose.lower()
    length = len(comment.words)
    return {
        "length": np.log1p(length),
        "brevity": 4 / (4 + length),
        "has_link": float(links > 0),
        "bare_link": (links > 0) * 6 / (6 + length),
        "capitals": sum(map(str.isupper, prose)) / (len(prose) + 20),
        "exclamations": np.log1p(min(prose.count("!"), 6)),
        "question": float("?" in prose),
        "has_number": float(bool(_DIGIT.search(prose))),
        "promotion": _density(_PROMOTION, lower, length),
        "about_the_page": _density(_ABOUT_THE_PAGE, lower, length),
        "about_the_article": float(bool(_ABOUT_THE_ARTICLE.search(lower))),
        "second_person": _density(_SECOND_PERSON, lower, length),
        "first_person": _density(_FIRST_PERSON, lower, length),
    }


def sentence_style(title: Passage, sentences: Sequence[Passage]) -> dict[str, np.ndarray]:
    """What makes a sentence draw comments at all."""
    places = np.arange(len(sentences))
    lengths = np.array([len(sentence.words) for sentence in sentences])
    title_mass = sum(title.terms.values()) + 5
    return {
        "sentence_place": places / (len(sentences) + 5),
        "sentence_is_early": 1 / (1 + places),
        "sentence_length": np.log1p(lengths),
        "sentence_brevity": 4 / (4 + lengths),
        "sentence_has_number": np.array([bool(_DIGIT.search(s.text)) for s in sentences]),
        "sentence_has_quote": np.array([bool(_QUOTATION_MARK.search(s.text)) for s in sentences]),
        "sentence_is_heading": np.array([s.text[-1:].isalnum() for s in sentences]),
        "sentence_repeats_title": np.array(
            [sum(title.terms.get(term, 0) for term in s.terms) / title_mass for s in sentences]
        ),
    }


def _density(pattern: re.Pattern[str], text: str, length: int) -> float:
    return min(len(pattern.findall(text)) / (length + 10) ** 0.5, 1.0)
