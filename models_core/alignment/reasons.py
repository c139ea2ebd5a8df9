"""Why a comment got its label, in an editor's words."""

from models_core.alignment.evidence.gather import Evidence
from models_core.alignment.evidence.passage import Passage
from models_core.alignment.judge import Judge

NO_ARTICLE = "the article has no text to compare it with"
NO_WORDS = "has no words"
SPAM = "looks like spam"
FOREIGN = "may be in another language, so it is kept"

_SHARED_WORDS = 1.5  # About one rare word that no other sentence has.
_WORDS_BESIDE_LINK = 3
_FEW_TERMS = 2


def why_specific(judge: Judge, evidence: Evidence, number: int, candidate: int) -> str:
    measured = evidence.by_candidate
    if "copy_route" not in judge.rank:
        return "shares its topics with this sentence"
    if measured["is_quoted"][number, candidate]:
        return "quotes this sentence"
    if measured["word_votes"][number, candidate] > _SHARED_WORDS or not evidence.vectors:
        return "takes up the words of this sentence"
    return "is close in meaning to this sentence"


def why_general(evidence: Evidence, number: int, comment: Passage) -> str:
    if not comment.words:
        return "is a link that may bear on the article"
    if evidence.overall["words_in_article"][number]:
        return "is about the article's subject, not one sentence"
    if evidence.overall["is_reply"][number]:
        return "carries on the discussion"
    return "reacts to the article as a whole"


def why_irrelevant(
    evidence: Evidence, number: int, comment: Passage, drifted: bool, likely_spam: bool
) -> str:
    overall = evidence.overall
    has_link = overall["has_link"][number]
    if has_link and len(comment.words) <= _WORDS_BESIDE_LINK:
        return "is little more than a link"
    if drifted and overall["about_the_page"][number]:
        return "is about the site or the discussion, not the article"
    if likely_spam and has_link:
        return SPAM
    if len(comment.terms) <= _FEW_TERMS:
        return "says too little about the article"
    if drifted and overall["is_reply"][number]:
        return "the thread has moved to another subject"
    return "is about another subject"
