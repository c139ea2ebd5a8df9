"""From the classifier's scores to each comment's links, label, relevance and reason."""

from functools import cache
from typing import NamedTuple

import numpy as np
import stopwordsiso

from models_core.alignment.classifier import Classifier, Ranking, score, sigmoid
from models_core.alignment.features.extract import ThreadFeatures
from models_core.alignment.thread import Label, Link, Verdict
from models_core.alignment.tokenized import Tokenized
from models_core.text.frequency import word_frequency, word_list
from models_core.text.language import UNKNOWN, detect_language

_FITTED_LANGUAGE = "en"
_NO_WORDS_RELEVANCE = 0.1
_UNDECIDED = 0.5
_PLANTED_SLOPE = 0.2

_MOST_LINKS = 3
_NEAR_FROM = 0.12
_QUOTED_PROBABILITY = 0.95
_RESTATED_PROBABILITY = 0.9

_SPAM = "looks like spam"
_SHARED_WORDS = 1.5  # About one rare word that no other sentence has.
_WORDS_BESIDE_LINK = 3
_FEW_TERMS = 2

_COMMON_WORD = 2e-5  # as a share of running text


def predict_verdicts(model: Classifier, features: ThreadFeatures, language: str) -> list[Verdict]:
    if model.projections:
        features = model.projections.add_features(features)
    overall, is_fitted = features.overall, language == _FITTED_LANGUAGE
    thresholds = model.hide_thresholds if is_fitted else model.other_language_thresholds
    wordless = np.array([not comment.words for comment in features.comments])
    shift = score(model.threshold_shift, overall) * ~wordless
    logits = {kind: score(weights, overall) - shift for kind, weights in model.off_topic.items()}
    off_topic = {kind: logits[kind] > threshold for kind, threshold in thresholds.items()}
    shown = ~np.any(list(off_topic.values()), axis=0)
    relevances = _relevances(logits, thresholds)
    likely_spam = off_topic["spam"] & (logits["spam"] + shift > 0)
    advertises = likely_spam & (overall["promotion"] > 0)
    links = _choose_links(model, features, advertises | wordless)

    def verdict(number: int, comment: Tokenized) -> Verdict:
        sentences, scores = features.candidates[number].tolist(), links.scores[number].tolist()
        relevance = float(relevances[number])
        linked = sorted(np.flatnonzero(links.made[number]).tolist(), key=lambda at: -scores[at])
        label: Label = "irrelevant"
        if wordless[number] and not overall["has_link"][number]:
            relevance, reason = min(relevance, _NO_WORDS_RELEVANCE), "has no words"
        elif advertises[number]:
            reason = _SPAM
        elif linked:
            label, reason = "specific", _why_specific(model, features, number, linked[0])
            relevance = max(relevance, scores[linked[0]], _UNDECIDED)
        elif shown[number]:
            label, reason = "general", _why_general(features, number, comment)
        elif _may_be_foreign(comment, language):
            label, relevance = "general", _UNDECIDED
            reason = "may be in another language, so it is kept"
        else:
            drifted, spam = off_topic["drift"][number], likely_spam[number]
            reason = _why_irrelevant(features, number, comment, drifted, spam)
        made = tuple(Link(sentences[at], round(scores[at], 4)) for at in linked)
        best = Link(sentences[links.best[number]], round(scores[links.best[number]], 4))
        near = best if label != "irrelevant" and (made or best.score > _NEAR_FROM) else None
        return Verdict(label, round(relevance, 4), reason, best.sentence, made, near)

    return [verdict(number, comment) for number, comment in enumerate(features.comments)]


def _relevances(logits: dict[str, np.ndarray], thresholds: dict[str, float]) -> np.ndarray:
    """P(on-topic), lowered so that every hidden comment is below every shown one.

    Only drift is calibrated. The other two were fitted on planted comments, at made-up rates, so
    their log-odds say only how far past its threshold a comment is.
    """
    excess = np.maximum(logits["stray"] - thresholds["stray"], logits["spam"] - thresholds["spam"])
    at_least = np.where(excess > 0, thresholds["drift"] + _PLANTED_SLOPE * excess, -np.inf)
    return sigmoid(-np.maximum(logits["drift"], at_least))


class _Links(NamedTuple):
    best: np.ndarray  # int (comments,): each comment's likeliest candidate
    scores: np.ndarray  # (comments, candidates): the probability that a link is right
    made: np.ndarray  # bool (comments, candidates)


def _choose_links(model: Classifier, features: ThreadFeatures, barred: np.ndarray) -> _Links:
    """`barred` comments get no links."""
    pairs = features.by_candidate
    scores = score(model.rank, pairs)
    # A quotation needs no model, unless the method is meant to do without them.
    quoted = (pairs["is_quoted"] > 0) & ("is_quoted" in model.rank)
    quotes = quoted.sum(axis=1) > 0
    best_quoted = np.where(quoted, scores, -np.inf).max(axis=1, keepdims=True)
    scores = np.where(quotes[:, None] & ~quoted, np.minimum(scores, best_quoted - 1e-3), scores)
    ranking = Ranking.of(scores, features.candidates, pairs, model.default_baseline)

    specific = sigmoid(score(model.specific, features.overall | ranking.of_best))
    # The fitted features grow with each shared word, so they miss a short restatement.
    restates = (ranking.of_best["is_restated"] > 0) & ("copy_route" in model.rank)
    at_least = np.maximum(_QUOTED_PROBABILITY * quotes, _RESTATED_PROBABILITY * restates)
    specific = np.maximum(specific, at_least) * ~barred
    secondary = np.maximum(sigmoid(score(model.secondary, ranking.of_rest)), quoted / 2)
    is_best = np.arange(scores.shape[1]) == ranking.best[:, None]
    probabilities = specific[:, None] * np.where(is_best, 1, secondary)
    # To answer the headline is to answer the whole article, even if the text repeats it.
    probabilities[pairs["sentence_is_title"] > 0] = 0

    is_specific = (probabilities * is_best > model.specific_threshold).any(axis=1)[:, None]
    allowed = np.argsort(np.argsort(-probabilities, kind="stable")) < _MOST_LINKS
    made = allowed & is_specific & (is_best | (probabilities > model.secondary_threshold))
    return _Links(ranking.best, probabilities, made)


def _why_specific(model: Classifier, features: ThreadFeatures, number: int, candidate: int) -> str:
    pairs = features.by_candidate
    if "copy_route" not in model.rank:  # It goes by topics alone.
        return "shares its topics with this sentence"
    if pairs["is_quoted"][number, candidate]:
        return "quotes this sentence"
    if pairs["word_votes"][number, candidate] > _SHARED_WORDS or not features.vectors:
        return "takes up the words of this sentence"
    return "is close in meaning to this sentence"


def _why_general(features: ThreadFeatures, number: int, comment: Tokenized) -> str:
    if not comment.words:
        return "is a link that may bear on the article"
    if features.overall["words_in_article"][number]:
        return "is about the article's subject, not one sentence"
    if features.overall["is_reply"][number]:
        return "carries on the discussion"
    return "reacts to the article as a whole"


def _why_irrelevant(
    features: ThreadFeatures, number: int, comment: Tokenized, drifted: bool, likely_spam: bool
) -> str:
    overall = features.overall
    has_link = overall["has_link"][number]
    if has_link and len(comment.words) <= _WORDS_BESIDE_LINK:
        return "is little more than a link"
    if drifted and overall["about_the_page"][number]:
        return "is about the site or the discussion, not the article"
    if likely_spam and has_link:
        return _SPAM
    if len(comment.terms) <= _FEW_TERMS:
        return "says too little about the article"
    if drifted and overall["is_reply"][number]:
        return "the thread has moved to another subject"
    return "is about another subject"


def _may_be_foreign(comment: Tokenized, language: str) -> bool:
    """A comment in another language shares no words with its article, but may be on-topic."""
    words = [word for word in comment.words if not word[0].isdigit()]
    # Other languages' word lists are full of English, so the shortcut holds for English alone.
    if language == "en" and _passes_for_english(words):
        return False
    return detect_language(" ".join(words)) not in (language, UNKNOWN)


def _passes_for_english(words: list[str]) -> bool:
    """A cheap first check: language detection is slow to load, and unreliable on a few words."""
    uncommon = [word for word in words if word_frequency(word, "en") < _COMMON_WORD]
    if 2 * len(uncommon) < len(words):
        return True
    if any(not word.isascii() or word in _foreign_stop_words() for word in uncommon):
        return False
    unlisted = sum(word not in word_list("en") for word in uncommon)
    return unlisted < 2 or 2 * unlisted <= len(words)


@cache
def _foreign_stop_words() -> set[str]:
    return stopwordsiso.stopwords(stopwordsiso.langs() - {"en"})
