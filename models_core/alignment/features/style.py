"""How a comment or a sentence is written, whatever it is about. The cue words are English."""

import math
import re
from collections.abc import Sequence

import numpy as np

from models_core.alignment.tokenized import Tokenized
from models_core.text.tokens import URL

_PROMOTION = re.compile(
    r"\b(?:subscrib(?!ers?\b|ed\b)\w+|(?:sub|follow|like) 4|sub (?:for|to|me)"
    r"|check (?:out|my|this|it out|me)|now click|follow (?:me|my|us)"
    r"|(?:like|share) (?:this comment|my|if)"
    r"|visit (?:my|our|this)"
    r"|(?:my|our) (?:new |first )?(?:chann?el+|videos?|music|songs?|page|profile|\w*site|blog|bio)"
    r"|(?:make|made|making|earn\w*|win) (?:\w+ ){0,2}(?:money|cash|[$£€]\d+)"
    r"|from home|free (?:\w+ )?(?:trial|spins|followers|gifts?|download|shipping)"
    r"|gift ?cards?|(?:promo|bonus|discount|referral) code|giveaway|limited (?:time|offer)"
    r"|whatsapp|telegram|(?:dm|contact|message|text|email|inbox) (?:me|him|her|us)"
    r"|(?:buy|order|join|call|register|apply|download) (?:now|today)|sign up|click (?:here|the|on)"
    r"|no (?:credit check|deposit)"
    r"|casino|guaranteed|cheapest|best prices?|pl[sz]+)\b"
)
_SALES_LINK = re.compile(
    r"\b(?:bit\.ly|tinyurl\.com|adf\.ly|t\.me|wa\.me)/|[?&](?:ref|aff)\w*=\d"
    r"|\b(?:[Vv]isit|[Gg]o to|at) [\w-]{4,40}\.[a-z]{2,7}\b"
)
_BARE_ADDRESS = re.compile(r"(?:^| )[a-z0-9-]{4,40}\.[a-z]{3,7}(?:$|[ /!])")
_ABOUT_THE_PAGE = re.compile(
    r"\b(?:paywall\w*|archive|dupe|duplicate|(?:up|down)vote[ds]?|flagged|moderators?|mods|typo"
    r"|threads?|comments?|discussion|link|url|cookies?|website|thanks?|sorry|lol|haha)\b"
)
_ABOUT_THE_ARTICLE = re.compile(
    r"\b(?:articles?|authors?|headline|title|paragraph|sentence|study|report|quote[sd]?"
    r"|says|said|mention\w*|states|claims?|according)\b"
)
_QUOTATION_MARK = re.compile(r"[\"“”„«»]")
# Cues in a long comment are diluted anyway.
_CHARACTERS_READ = 600


def comment_style(comment: Tokenized, article: str) -> dict[str, float]:
    """`article` is its text in lower case: under a story about casinos, "casino" is no cue."""
    prose, links = URL.subn(" ", comment.text)
    prose = prose[:_CHARACTERS_READ]
    has_link = bool(links or _BARE_ADDRESS.search(prose))
    lower = prose.lower()
    length = len(comment.words)

    def density(cues: list[str]) -> float:
        # Once may be the page's own "Subscribe" or "Comments".
        return min(sum(article.count(cue) < 2 for cue in cues) / math.sqrt(length + 10), 1.0)

    return {
        "length": math.log1p(min(length, 400)),
        "brevity": 4 / (4 + length),
        "has_link": float(has_link),
        "bare_link": has_link * 6 / (6 + length),
        "capitals": sum(map(str.isupper, prose)) / (len(prose) + 20),
        "exclamations": math.log1p(min(prose.count("!"), 6)),
        "promotion": density(_PROMOTION.findall(lower) + _SALES_LINK.findall(comment.text)),
        "about_the_page": density(_ABOUT_THE_PAGE.findall(lower)),
        "about_the_article": float(bool(_ABOUT_THE_ARTICLE.search(lower))),
    }


def sentence_style(title: Tokenized, sentences: Sequence[Tokenized]) -> dict[str, np.ndarray]:
    """Features of the sentences alone, which make some draw comments at all."""
    return {
        "sentence_place": np.arange(len(sentences)) / (len(sentences) + 5),
        "sentence_length": np.log1p([min(len(sentence.words), 60) for sentence in sentences]),
        "sentence_has_quote": np.array([bool(_QUOTATION_MARK.search(s.text)) for s in sentences]),
        "sentence_is_title": np.array([sentence.words == title.words for sentence in sentences]),
    }
