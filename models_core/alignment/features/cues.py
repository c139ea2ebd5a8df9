"""Features that are learned from many threads: cue words, and directions among the vectors."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from models_core.alignment.features import Features
from models_core.alignment.features.extract import ThreadFeatures
from models_core.text.tfidf import unit_rows

CUES = ("spam", "drift", "placed", "specific")
"""What the words and directions are fitted to tell."""
_WORDS_READ = 80
_STYLE_REMOVED = 0.6
# These are also compared with the parent's, similar comments' and the thread's.
COMPARED = (
    *("words_in_article", "thread_log_ratio_per_term", "best_word_cosine", "drift_words"),
    *("top_cosines", "with_peers", "subject_with_article", "drift_direction"),
)
# These have another scale in each language: in Korean every cosine is high, and in Vietnamese
# every comment shares syllables with the article.
_SCALED = """
    cosine passage_cosine stretch_cosine best_part_cosine first_part_cosine centred_cosine
    usual_cosine sentence_centrality sentence_title_cosine sentence_tokens_used article_cosine
    title_cosine best_part_in_article log_with_peers with_nearest_peers subject_log_with_peers
    subject_with_nearest_peers top_cosines with_peers subject_with_article subject_with_peers
    tokens_in_article spam_direction placed_direction specific_direction drift_direction
    topical_direction word_cosine word_votes word_votes_opening novel_word_votes stem_votes
    first_mentions copy_route passage_votes word_share discussed_word_votes phrase_votes token_votes
    exact_token_votes token_votes_opening token_votes_first token_votes_beyond_title piece_votes
    previous_sentence_score next_sentence_score sentence_length
"""
SCALED = frozenset(_SCALED.split())


def cue_words(features: ThreadFeatures) -> Iterator[list[str]]:
    """Each comment's words and pairs of words. Under a story on casinos, "casino" is no cue."""
    uses = Counter(term for sentence in features.sentences for term in sentence.terms)
    # Once may be the page's own "Subscribe" or "Comments".
    subject = {term for term, count in uses.items() if count > 1}
    for comment in features.comments:
        words = ["" if word in subject else word for word in comment.words[:_WORDS_READ]]
        pairs = (f"{a} {b}" for a, b in pairwise(words) if a and b)
        yield list(dict.fromkeys([*filter(None, words), *pairs]))


def cue_weight(count: int) -> float:
    """What each of a comment's cues counts for: in a long comment they are diluted."""
    return (count + 10) ** -0.5


@dataclass(frozen=True)
class Projections:
    """Directions in the encoder's space."""

    centre: np.ndarray
    """The mean comment vector: (dimensions,)."""
    style_axes: np.ndarray
    """Principal components within threads, which carry style: (axes, dimensions), orthonormal."""
    directions: np.ndarray
    """One for each of CUES, then one towards comments that clearly belong to their thread."""

    def features(self, features: ThreadFeatures) -> Features:
        assert features.vectors
        title, sentences, comments = features.vectors
        subjects = self._subject(comments)
        body = unit_rows(self._subject(sentences).mean(axis=0))
        article = unit_rows(body + self._subject(title) / 2)
        agreement = features.context.agreement(subjects, subjects @ article)
        # Not a matrix product, whose rounding depends on the row, so that copies stay equal.
        along = np.einsum("kd,cd->kc", self.directions, comments - self.centre)
        return {f"subject_{name}": values for name, values in agreement.items()} | {
            f"{cue}_direction": row for cue, row in zip((*CUES, "topical"), along, strict=True)
        }

    def _subject(self, vectors: np.ndarray) -> np.ndarray:
        """What texts are about: centred, and with most of their style removed."""
        centred = vectors - self.centre
        return unit_rows(centred - _STYLE_REMOVED * (centred @ self.style_axes.T) @ self.style_axes)


@dataclass(frozen=True)
class Cues:
    words: dict[str, dict[str, float]]
    """For each of CUES, the log-odds of its telling words and pairs."""
    projections: Projections | None = None

    def add_features(self, features: ThreadFeatures) -> ThreadFeatures:
        overall = dict(features.overall)
        said = list(cue_words(features))
        for cue, weights in self.words.items():
            sums = [
                sum(weights[word] for word in words if word in weights) * cue_weight(len(words))
                for words in said
            ]
            overall[f"{cue}_words"] = np.array(sums)
        if self.projections:
            overall |= self.projections.features(features)
        overall |= features.context.around({n: overall[n] for n in COMPARED if n in overall})
        pairs = dict(features.by_candidate)
        if features.is_multilingual:
            for table in pairs, overall:
                table |= features.context.standardised({n: table[n] for n in SCALED & table.keys()})
        return replace(features, by_candidate=pairs, overall=overall)
