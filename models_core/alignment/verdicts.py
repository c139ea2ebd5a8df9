"""From the judge's scores to a label, a relevance and a reason for each comment."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment import reasons
from models_core.alignment.evidence.gather import Evidence
from models_core.alignment.evidence.passage import Passage
from models_core.alignment.foreign import may_be_foreign
from models_core.alignment.judge import Judge, chance, weigh
from models_core.alignment.links import choose_links
from models_core.alignment.thread import Label, Link, Verdict

_FITTED_LANGUAGE = "en"
_NO_WORDS_RELEVANCE = 0.1
_UNDECIDED = 0.5
_PLANTED_SLOPE = 0.2


def give_verdicts(
    judge: Judge, evidence: Evidence, comments: Sequence[Passage], language: str
) -> list[Verdict]:
    if judge.directions:
        evidence = judge.directions.describe(evidence)
    overall = evidence.overall
    limits = judge.hide_above if language == _FITTED_LANGUAGE else judge.warily_hide_above
    wordless = np.array([not comment.words for comment in comments])
    caution = weigh(judge.caution, overall) * ~wordless
    odds = {way: weigh(weights, overall) - caution for way, weights in judge.off_topic.items()}
    off_topic = {way: odds[way] > limit for way, limit in limits.items()}
    shown = ~np.any(list(off_topic.values()), axis=0)
    relevances = _relevances(odds, limits)
    likely_spam = off_topic["spam"] & (odds["spam"] + caution > 0)
    advertises = likely_spam & (overall["promotion"] > 0)
    links = choose_links(judge, evidence, advertises | wordless)

    def verdict(number: int, comment: Passage) -> Verdict:
        sentences, chances = evidence.candidates[number].tolist(), links.chances[number].tolist()
        relevance = float(relevances[number])
        linked = sorted(np.flatnonzero(links.made[number]).tolist(), key=lambda at: -chances[at])
        label: Label = "irrelevant"
        if wordless[number] and not overall["has_link"][number]:
            relevance, reason = min(relevance, _NO_WORDS_RELEVANCE), reasons.NO_WORDS
        elif advertises[number]:
            reason = reasons.SPAM
        elif linked:
            label, reason = "specific", reasons.why_specific(judge, evidence, number, linked[0])
            relevance = max(relevance, chances[linked[0]], _UNDECIDED)
        elif shown[number]:
            label, reason = "general", reasons.why_general(evidence, number, comment)
        elif may_be_foreign(comment, language):
            label, relevance, reason = "general", _UNDECIDED, reasons.FOREIGN
        else:
            drifted, spam = off_topic["drift"][number], likely_spam[number]
            reason = reasons.why_irrelevant(evidence, number, comment, drifted, spam)
        made = tuple(Link(sentences[at], round(chances[at], 4)) for at in linked)
        return Verdict(label, round(relevance, 4), reason, sentences[links.best[number]], made)

    return [verdict(number, comment) for number, comment in enumerate(comments)]


def _relevances(odds: dict[str, np.ndarray], limits: dict[str, float]) -> np.ndarray:
    """The chance of being on-topic, lowered so that every hidden comment is below every shown one.

    Only drift was fitted at real rates. The other two know planted comments, so their odds say
    no more than how far past its limit a comment is.
    """
    excess = np.maximum(odds["stray"] - limits["stray"], odds["spam"] - limits["spam"])
    at_least = np.where(excess > 0, limits["drift"] + _PLANTED_SLOPE * excess, -np.inf)
    return chance(-np.maximum(odds["drift"], at_least))
