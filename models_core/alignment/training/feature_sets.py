"""Which features each classifier is fitted on, for each of its outputs."""

from dataclasses import dataclass, replace
from typing import Self

from models_core.alignment.classifier import Weights
from models_core.alignment.features.cues import COMPARED, CUES, SCALED


@dataclass(frozen=True)
class FeatureSet:
    shortlist: Weights
    outputs: dict[str, list[str]]
    """The names of each output's features. `Classifier` says what the outputs are."""
    method: str = "default"
    """The method of the background that the features are extracted with."""
    encoder: bool = False
    multilingual: bool = False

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

    def across_languages(self) -> Self:
        """With standard scores for what differs between languages, and without the cue words."""

        def standard(name: str) -> str:
            return "*".join(f"standard_{n}" if n in SCALED else n for n in name.split("*"))

        kept = self.without("mean_with_peers", *(f"{cue}_words" for cue in CUES)).outputs
        outputs = {output: list(map(standard, names)) for output, names in kept.items()}
        return replace(self, outputs=outputs, multilingual=True)


def _group(
    shortlist: Weights,
    pairs: str = "",
    comment: str = "",
    key: str = "",
    *,
    method: str = "default",
    encoder: bool = False,
) -> FeatureSet:
    """Features are given as names with spaces between.

    `pairs` are those of a comment and a sentence, and `comment` those of the comment alone. `key`
    ones are too, but mean less in a short comment or a reply, so they also enter as products.
    """
    own = f"{comment} {key}".split()
    own += [f"{how}_{name}" for name in own if name in COMPARED for how in _COMPARISONS]
    products = [f"{factor}*{name}" for name in key.split() for factor in ("brevity", "is_reply")]
    outputs = dict.fromkeys(("rank", "secondary"), pairs.split())
    outputs |= dict.fromkeys(("placed", "specific"), pairs.split() + own)
    outputs |= {"drift": own + products, "stray": own + products, "spam": own}
    return FeatureSet(shortlist, outputs, method, encoder)


_COMPARISONS = "relative", "parent", "similar"
_SURE = ["margin", "share", "passage_share", "entropy", "is_reply*margin"]
_BESIDE_BEST = ["gap_to_best", "share", "next_to_best", "after_best", "near_best"]
BASE = _group({}, comment="short_article few_comments article_length") + FeatureSet(
    {}, {"placed": _SURE, "specific": _SURE, "secondary": _BESIDE_BEST}
)
QUOTATIONS = _group(
    {"quoted_words": 1.0, "marked_share": 2.0},
    "is_quoted quoted_words quoted_share marked_share phrase_votes phrase_share",
    "quotes_article max_marked_share has_marked_text article_phrases",
)
COPY_ROUTE = _group(
    {"copy_route": 0.5}, "copy_route", "thread_log_ratio", key="thread_log_ratio_per_term"
)
SHARED_WORDS = _group(
    {"stem_votes": 0.3},
    "word_votes word_votes_opening novel_word_votes discussed_word_votes stem_votes first_mentions"
    " word_cosine word_share passage_votes",
    "words_in_title words_with_peers top_shared_term best_word_cosine",
    key="words_in_article",
)
SENTENCE_CONTEXT = _group(
    {"sentence_length": 0.3},
    "sentence_place sentence_opens sentence_closes sentence_length sentence_brevity"
    " sentence_has_quote previous_sentence_score next_sentence_score",
)
OTHER_COMMENTS = _group(
    {},
    "peer_attention similar_attention parent_attention quoted_by_peers",
    "is_reply words_in_parent has_similar",
)
STYLE = _group(
    {},
    comment="length brevity brevity*is_reply bare_link capitals exclamations asks opens_with_quote"
    " spam_words placed_words specific_words",
    key="has_link drift_words",
)
TOKEN_VOTES = _group(
    {"token_votes": 1.0},
    "token_votes exact_token_votes token_votes_opening token_votes_first"
    " token_votes_beyond_title sentence_tokens_used",
    "tokens_in_article",
    encoder=True,
)
POOLED_VECTORS = _group(
    {"passage_cosine": 3.0},
    "cosine passage_cosine stretch_cosine best_part_cosine first_part_cosine centred_cosine"
    " usual_cosine sentence_centrality sentence_title_cosine sentence_opens*sentence_centrality",
    "article_cosine title_cosine best_part_in_article log_with_peers with_nearest_peers"
    " mean_with_peers with_parent parent_with_article subject_log_with_peers"
    " subject_with_nearest_peers subject_mean_with_peers subject_with_parent"
    " spam_direction placed_direction specific_direction topical_direction*top_cosines"
    " topical_direction*subject_with_article topical_direction*subject_with_peers",
    key="top_cosines with_peers subject_with_article subject_with_peers drift_direction"
    " topical_direction",
    encoder=True,
)
PIECES = _group({}, "piece_votes", "pieces_in_article", encoder=True)
TOPICS = _group(
    {"topic_cosine": 1.0},
    "topic_cosine topic_product",
    "article_topic_cosine best_topic_cosine",
    method="sctm",
)
SELECTORS = _group({}, "selector", "selected_share", method="sctm")
IRRELEVANT_SHARE = _group({}, comment="irrelevant_share", method="sctm")

_WORDS = BASE + QUOTATIONS + COPY_ROUTE + SHARED_WORDS + SENTENCE_CONTEXT + OTHER_COMMENTS + STYLE
FEATURE_SETS = {
    "encoder": _WORDS + TOKEN_VOTES + POOLED_VECTORS,
    "multilingual": (_WORDS + TOKEN_VOTES + POOLED_VECTORS + PIECES).across_languages(),
    "words": _WORDS,
    "sctm": BASE + TOPICS + SELECTORS + IRRELEVANT_SHARE + COPY_ROUTE + QUOTATIONS,
    "corrlda": BASE + replace(TOPICS, method="corrlda"),
}
