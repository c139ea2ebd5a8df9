"""Features from the encoder: cosines of pooled vectors, and late interaction between tokens.

Each token of a comment has a vote, weighted by IDF, which a softmax spreads over the sentences.
"""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from models_core.alignment.encodings import Details, Encoding, pack
from models_core.alignment.features import CommentFeatures
from models_core.alignment.tokenized import InvertedIndex
from models_core.encoder import WORD_START, Encoded, Encoder
from models_core.text.frequency import general_idf
from models_core.text.tfidf import unit_rows

_VOTE_SHARPNESS, _EXACT_SHARPNESS = 12, 30
_OPENING_TOKENS, _FIRST_TOKENS = 12, 4
_WINDOW_STEP, _WINDOW_WIDTH = 12, 10
_WORD_PIECE_WEIGHT = 3.0
# Commoner tokens neither vote nor are voted for, which also saves most of the arithmetic.
_LEAST_WEIGHT = 1.0

# The order in which an `Encoding` holds them. The last of each is for a multilingual encoder only.
_BY_SENTENCE = (
    *("token_votes", "exact_token_votes", "token_votes_opening", "token_votes_first"),
    *("token_votes_beyond_title", "sentence_tokens_used", "passage_cosine", "piece_votes"),
)
_OVERALL = "tokens_in_article", "pieces_in_article"


class EmbeddingFeatures:
    """Reads packed encodings alone, and so needs no encoder."""

    def __init__(self, vectors: np.ndarray, slots: np.ndarray) -> None:
        """`vectors` are the title's and then each sentence's."""
        self.title, self.sentences, self.slots = vectors[0], vectors[1:], slots
        self.article = unit_rows(self.sentences.mean(axis=0))
        padded = np.pad(self.sentences, ((1, 1), (0, 0)))
        self.stretches = self.without_article(padded[:-2] + padded[1:-1] + padded[2:])
        self.priors = {
            "sentence_centrality": self.sentences @ self.article,
            "sentence_title_cosine": self.sentences @ self.title,
        }

    def compare(self, vector: np.ndarray, details: Details) -> CommentFeatures:
        cosines = self.sentences @ vector
        parts = details.passages if details.spans else vector[None]
        part_cosines = parts @ self.sentences.T
        by_sentence = self.priors | {
            "cosine": cosines,
            "stretch_cosine": self.stretches @ self.without_article(vector[None])[0],
            "best_part_cosine": part_cosines.max(axis=0),
            "first_part_cosine": part_cosines[0],
        }
        overall = {
            "article_cosine": self.article @ vector,
            "title_cosine": self.title @ vector,
            "best_part_in_article": (parts @ self.article).max(),
            "top_cosines": np.sort(cosines)[-4:].mean(),
        }
        by_sentence.update(zip(_BY_SENTENCE, details.matches, strict=False))
        overall.update(zip(_OVERALL, details.overall, strict=False))
        return CommentFeatures(by_sentence, overall)

    def without_article(self, vectors: np.ndarray) -> np.ndarray:
        """The vectors with most of the whole article's direction projected out."""
        return unit_rows(vectors - 0.9 * np.outer(vectors @ self.article, self.article))


class TokenMatcher:
    """Matches a comment's tokens with the article's, while the encoder's output is at hand."""

    def __init__(
        self, encoder: Encoder, language: str, article: EmbeddingFeatures, texts: list[Encoded]
    ) -> None:
        """`texts` are the title and then each sentence."""
        title, *sentences = texts
        self.encoder, self.language, self.article = encoder, language, article
        self.weight_of = partial(_weight, encoder.tokenizer, language)
        self.residuals = article.without_article(article.sentences)
        self.title_tokens, _ = self._content_tokens(title)
        vectors, weights = zip(*map(self._content_tokens, sentences), strict=True)
        self.tokens = np.concatenate(vectors)
        self.weights = np.concatenate(weights)
        self.starts = np.cumsum([0, *map(len, weights[:-1])])
        self.pieces = None
        if encoder.multilingual:
            self.pieces = InvertedIndex([self._pieces(sentence) for sentence in sentences])
        self.masses = np.add.reduceat(self.weights, self.starts) + 5

    def pack(self, text: str, comment: Encoded) -> Encoding:
        tokens, weights = self._content_tokens(comment)
        similar = tokens @ self.tokens.T  # (comment tokens, article tokens)
        best_by_sentence = np.maximum.reduceat(similar, self.starts, axis=1)
        best = best_by_sentence.max(axis=1, initial=0)
        best_in_title = (tokens @ self.title_tokens.T).max(axis=1, initial=0)
        beyond_title = np.maximum(1 - best_in_title / (best + 0.1), 0)
        votes = _softmax_votes(weights * best**2, _VOTE_SHARPNESS * best_by_sentence)
        exact_votes = _softmax_votes(weights * best**4, _EXACT_SHARPNESS * best_by_sentence)
        places = np.arange(len(weights))
        answered = np.add.reduceat(similar.max(axis=0, initial=0) ** 2 * self.weights, self.starts)

        by_sentence = {
            "passage_cosine": (self._windows(comment) @ self.residuals.T).max(axis=0),
            "token_votes": np.log1p(votes.sum(axis=0)),
            "exact_token_votes": np.log1p(exact_votes.sum(axis=0)),
            "token_votes_opening": np.log1p(np.exp(-places / _OPENING_TOKENS) @ votes),
            "token_votes_first": np.log(np.exp(-places / _FIRST_TOKENS) @ votes + 0.003),
            "token_votes_beyond_title": np.log1p(beyond_title @ votes),
            "sentence_tokens_used": answered / self.masses,
        }
        overall = {"tokens_in_article": best @ weights / (weights.sum() + 5)}
        if self.pieces:
            own = self._pieces(comment)
            shared, idfs = self.pieces.incidence(list(own)), np.array(list(own.values()))
            counts = shared.sum(axis=1)
            by_sentence["piece_votes"] = np.log1p(idfs / np.maximum(counts, 1) @ shared)
            overall["pieces_in_article"] = idfs @ np.log1p(counts) / (idfs.sum() + 10)
        details = Details(
            *self.encoder.passages(text, comment, self.language),
            np.array([by_sentence[name] for name in _BY_SENTENCE[: len(by_sentence)]]),
            np.array([overall[name] for name in _OVERALL[: len(overall)]]),
        )
        return pack(comment.pooled, details, self.article.slots)

    def _pieces(self, text: Encoded) -> dict[int, float]:
        """Its telling tokens. Compounds and inflected words share these where terms differ."""
        weights = {token: self.weight_of(token) for token in text.token_ids.tolist()}
        return {token: weight for token, weight in weights.items() if weight >= _LEAST_WEIGHT}

    def _windows(self, comment: Encoded) -> np.ndarray:
        """Vectors of overlapping windows: a long comment may answer a sentence in one of them."""
        places = np.arange(len(comment.token_ids), dtype=np.float32)
        centres = np.arange(0, len(places) + 1, _WINDOW_STEP, dtype=np.float32)
        windows = np.exp(-np.minimum(((places - centres[:, None]) / _WINDOW_WIDTH) ** 2, 30))
        return self.article.without_article(windows @ comment.token_vectors)

    def _content_tokens(self, text: Encoded) -> tuple[np.ndarray, np.ndarray]:
        """The vectors and weights of the tokens that carry meaning, or one blank token."""
        weights = np.array(list(map(self.weight_of, text.token_ids.tolist())), np.float32)
        kept = weights >= _LEAST_WEIGHT
        if not kept.any():
            return np.zeros((1, len(text.pooled)), np.float32), np.zeros(1, np.float32)
        return text.token_vectors[kept], weights[kept]


def _softmax_votes(votes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Spreads each token's vote over the sentences by softmax: (tokens, sentences)."""
    exponentials = np.exp(scores)
    return exponentials * (votes / exponentials.sum(axis=1))[:, None]


@lru_cache(maxsize=1 << 16)
def _weight(tokenizer: Any, language: str, token_id: int) -> float:
    token = (tokenizer.id_to_token(token_id) or "").removeprefix(WORD_START).lower()
    if token.startswith("##"):
        return _WORD_PIECE_WEIGHT
    return general_idf(token, language) if token.isalnum() or token[:1].isalpha() else 0.0
