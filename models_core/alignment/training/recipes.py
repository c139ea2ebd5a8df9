"""Which measurements each model weighs."""

from dataclasses import dataclass, replace
from typing import Self

from models_core.alignment.judge import Weights

_QUESTIONS = "rank", "specific", "further", "drift", "stray", "spam"


@dataclass(frozen=True)
class Recipe:
    """The measurements for each of the judge's questions, as names with spaces between."""

    shortlist: Weights
    rank: str = ""
    specific: str = ""
    further: str = ""
    drift: str = ""
    stray: str = ""
    spam: str = ""
    method: str = "default"
    """The method of the background that the evidence is gathered with."""
    encoder: bool = False

    def names(self, question: str) -> list[str]:
        return getattr(self, question).split()

    def plus(self, other: Self) -> Self:
        joined = {q: " ".join(dict.fromkeys(self.names(q) + other.names(q))) for q in _QUESTIONS}
        method = other.method if self.method == "default" else self.method
        shortlist = self.shortlist | other.shortlist
        return type(self)(shortlist, **joined, method=method, encoder=self.encoder or other.encoder)

    def without(self, *fragments: str) -> Self:
        """For ablation: drops the names that hold a fragment. The candidates stay as they were."""
        kept: dict = {
            question: " ".join(
                n for n in self.names(question) if not any(f in n for f in fragments)
            )
            for question in _QUESTIONS
        }
        return replace(self, **kept)


def _everywhere(names: str) -> dict:
    return dict.fromkeys(("drift", "stray", "spam"), names)


BASIS = Recipe({}, specific="score lead", further="behind_best next_to_best near_best")
QUOTATIONS = Recipe(
    {"quoted_words": 1.0, "marked_share": 2.0},
    rank="is_quoted quoted_words quoted_share marked_share phrase_votes phrase_share",
    specific="quotes_article quoted_share most_marked has_marked_text phrase_votes",
    further="quoted_share marked_share best_quoted_share",
    **_everywhere("article_phrases"),
)
COPY_ROUTE = Recipe(
    {"copy_route": 0.5},
    rank="copy_route",
    specific="copy_route",
    drift="thread_gain_per_term",
    stray="thread_gain thread_gain_per_term",
    spam="thread_gain thread_gain_per_term",
)
SHARED_WORDS = Recipe(
    {"stem_votes": 0.3},
    rank="word_votes word_votes_opening fresh_word_votes stem_votes first_mentions word_cosine",
    further="fresh_word_votes",
    drift="words_in_title",
    stray="words_in_title words_in_article words_with_peers key_word length*words_with_peers",
    spam="words_in_article words_with_peers",
)
SENTENCE_CONTEXT = Recipe(
    {"sentence_length": 0.3},
    rank="sentence_place sentence_length sentence_has_quote affinity_before affinity_after"
    " popularity quoted_by_peers",
)
REPLIES = Recipe(
    {},
    rank="parent_leaning",
    specific="is_reply is_reply*lead",
    drift="is_reply parent_words_in_article is_reply*brevity is_reply*has_link",
    stray="is_reply words_in_parent is_reply*thread_gain_per_term",
    spam="is_reply words_in_parent",
)
STYLE = Recipe(
    {},
    specific="about_the_article",
    drift="brevity has_link bare_link about_the_page promotion",
    stray="length brevity has_link bare_link",
    spam="length brevity has_link capitals exclamations promotion about_the_page",
)
TOKEN_VOTES = Recipe(
    {"token_votes": 1.0},
    rank="token_votes exact_token_votes token_votes_opening token_votes_first"
    " token_votes_beyond_title sentence_tokens_used",
    specific="sentence_tokens_used tokens_in_article",
    further="token_votes_beyond_title",
    stray="tokens_in_article",
    spam="tokens_in_article",
    encoder=True,
)
POOLED_VECTORS = Recipe(
    {"passage_cosine": 3.0},
    rank="passage_cosine quotable",
    specific="cosine",
    drift="top_cosines with_peers topical with_parent parent_with_article is_reply*with_peers",
    stray="top_cosines title_cosine with_peers log_with_peers with_nearest_peers usual_with_peers"
    " subject_with_article subject_with_peers subject_log_with_peers subject_with_nearest_peers"
    " subject_with_parent with_parent parent_with_article topical"
    " length*with_peers length*top_cosines is_reply*with_peers is_reply*length",
    spam="top_cosines with_peers subject_with_peers with_parent topical promotional",
    encoder=True,
)
TOPICS = Recipe(
    {"topic_cosine": 1.0},
    rank="topic_cosine topic_product",
    specific="topic_cosine article_topic_cosine",
    **_everywhere("article_topic_cosine best_topic_cosine"),
    method="sctm",
)
SELECTORS = Recipe({}, rank="selector", specific="selector selected_share", method="sctm")
IRRELEVANT_SHARE = Recipe({}, **_everywhere("irrelevant_share"), method="sctm")
# Where there is no encoder, words have to do its work.
_MORE_WORDS = Recipe(
    {},
    specific="fresh_word_votes word_cosine words_in_article",
    drift="words_in_article words_with_peers best_word_cosine key_word thread_gain"
    " parent_thread_gain",
    stray="best_word_cosine length*thread_gain_per_term",
)


def combined(*parts: Recipe) -> Recipe:
    recipe = BASIS
    for part in parts:
        recipe = recipe.plus(part)
    return recipe


_WORDS = QUOTATIONS, COPY_ROUTE, SHARED_WORDS, SENTENCE_CONTEXT, REPLIES, STYLE
RECIPES = {
    "encoder": combined(*_WORDS, TOKEN_VOTES, POOLED_VECTORS),
    "words": combined(*_WORDS, _MORE_WORDS),
    "sctm": combined(TOPICS, SELECTORS, IRRELEVANT_SHARE, COPY_ROUTE, QUOTATIONS),
    "corrlda": combined(replace(TOPICS, method="corrlda")),
}
