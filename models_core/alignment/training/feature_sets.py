"""Which features each classifier is fitted on, for each of its outputs."""

from dataclasses import dataclass, replace
from typing import Self

from models_core.alignment.classifier import Weights


@dataclass(frozen=True)
class FeatureSet:
    shortlist: Weights
    outputs: dict[str, list[str]]
    """The names of each output's features. `Classifier` says what the outputs are."""
    method: str = "default"
    """The method of the background that the features are extracted with."""
    encoder: bool = False

    def __add__(self, other: Self) -> Self:
        outputs = {
            output: list(dict.fromkeys(self.names(output) + other.names(output)))
            for output in self.outputs | other.outputs
        }
        method = other.method if self.method == "default" else self.method
        shortlist = self.shortlist | other.shortlist
        return type(self)(shortlist, outputs, method, self.encoder or other.encoder)

    def names(self, output: str) -> list[str]:
        return self.outputs.get(output, [])

    def without(self, *fragments: str) -> Self:
        """For ablation: drops the names that hold a fragment. The candidates stay as they were."""
        kept = {
            output: [name for name in names if not any(part in name for part in fragments)]
            for output, names in self.outputs.items()
        }
        return replace(self, outputs=kept)


def _group(
    shortlist: Weights, *, method: str = "default", encoder: bool = False, **outputs: str
) -> FeatureSet:
    """Each output's features are given as names with spaces between."""
    split = {output: names.split() for output, names in outputs.items()}
    return FeatureSet(shortlist, split, method, encoder)


def _off_topic(names: str) -> dict:
    return dict.fromkeys(("drift", "stray", "spam"), names)


BASE = _group({}, specific="score margin", secondary="gap_to_best next_to_best near_best")
QUOTATIONS = _group(
    {"quoted_words": 1.0, "marked_share": 2.0},
    rank="is_quoted quoted_words quoted_share marked_share phrase_votes phrase_share",
    specific="quotes_article quoted_share max_marked_share has_marked_text phrase_votes",
    secondary="quoted_share marked_share best_quoted_share",
    **_off_topic("article_phrases"),
)
COPY_ROUTE = _group(
    {"copy_route": 0.5},
    rank="copy_route",
    specific="copy_route",
    drift="thread_log_ratio_per_term",
    stray="thread_log_ratio thread_log_ratio_per_term",
    spam="thread_log_ratio thread_log_ratio_per_term",
)
SHARED_WORDS = _group(
    {"stem_votes": 0.3},
    rank="word_votes word_votes_opening novel_word_votes stem_votes first_mentions word_cosine",
    secondary="novel_word_votes",
    drift="words_in_title",
    stray="words_in_title words_in_article words_with_peers top_shared_term"
    " length*words_with_peers",
    spam="words_in_article words_with_peers",
)
SENTENCE_CONTEXT = _group(
    {"sentence_length": 0.3},
    rank="sentence_place sentence_length sentence_has_quote previous_sentence_score"
    " next_sentence_score peer_attention quoted_by_peers",
)
REPLIES = _group(
    {},
    rank="parent_attention",
    specific="is_reply is_reply*margin",
    drift="is_reply parent_words_in_article is_reply*brevity is_reply*has_link",
    stray="is_reply words_in_parent is_reply*thread_log_ratio_per_term",
    spam="is_reply words_in_parent",
)
STYLE = _group(
    {},
    specific="about_the_article",
    drift="brevity has_link bare_link about_the_page promotion",
    stray="length brevity has_link bare_link",
    spam="length brevity has_link capitals exclamations promotion about_the_page",
)
TOKEN_VOTES = _group(
    {"token_votes": 1.0},
    rank="token_votes exact_token_votes token_votes_opening token_votes_first"
    " token_votes_beyond_title sentence_tokens_used",
    specific="sentence_tokens_used tokens_in_article",
    secondary="token_votes_beyond_title",
    stray="tokens_in_article",
    spam="tokens_in_article",
    encoder=True,
)
POOLED_VECTORS = _group(
    {"passage_cosine": 3.0},
    rank="passage_cosine quotable",
    specific="cosine",
    drift="top_cosines with_peers topical with_parent parent_with_article is_reply*with_peers",
    stray="top_cosines title_cosine with_peers log_with_peers with_nearest_peers mean_with_peers"
    " subject_with_article subject_with_peers subject_log_with_peers subject_with_nearest_peers"
    " subject_with_parent with_parent parent_with_article topical"
    " length*with_peers length*top_cosines is_reply*with_peers is_reply*length",
    spam="top_cosines with_peers subject_with_peers with_parent topical promotional",
    encoder=True,
)
TOPICS = _group(
    {"topic_cosine": 1.0},
    rank="topic_cosine topic_product",
    specific="topic_cosine article_topic_cosine",
    **_off_topic("article_topic_cosine best_topic_cosine"),
    method="sctm",
)
SELECTORS = _group({}, rank="selector", specific="selector selected_share", method="sctm")
IRRELEVANT_SHARE = _group({}, **_off_topic("irrelevant_share"), method="sctm")
# Where there is no encoder, words have to do its work.
_MORE_WORDS = _group(
    {},
    specific="novel_word_votes word_cosine words_in_article",
    drift="words_in_article words_with_peers best_word_cosine top_shared_term thread_log_ratio"
    " parent_thread_log_ratio",
    stray="best_word_cosine length*thread_log_ratio_per_term",
)

_WORDS = BASE + QUOTATIONS + COPY_ROUTE + SHARED_WORDS + SENTENCE_CONTEXT + REPLIES + STYLE
FEATURE_SETS = {
    "encoder": _WORDS + TOKEN_VOTES + POOLED_VECTORS,
    "words": _WORDS + _MORE_WORDS,
    "sctm": BASE + TOPICS + SELECTORS + IRRELEVANT_SHARE + COPY_ROUTE + QUOTATIONS,
    "corrlda": BASE + replace(TOPICS, method="corrlda"),
}
