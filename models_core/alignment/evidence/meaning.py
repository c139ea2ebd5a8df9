"""What the encoder sees: pooled vectors, and the votes of a comment's tokens."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from models_core.alignment.evidence.passage import Findings
from models_core.alignment.rarity import rarity
from models_core.encoder import Encoded, Encoder, unit

_VOTE_SHARPNESS = 12
_OPENING_TOKENS = 12
_WORD_PIECE_WEIGHT = 3.0
# Commoner tokens neither vote nor are voted for, which also makes the comparison four times cheaper.
_LEAST_WEIGHT = 1.0


class MeaningEvidence:
    def __init__(self, encoder: Encoder, title: Encoded, sentences: Sequence[Encoded]) -> None:
        self.encoder = encoder
        self.title = title.pooled
        self.sentences = np.array([sentence.pooled for sentence in sentences])
        self.article = unit(self.sentences.mean(axis=0))
        self.lead = unit(self.sentences[:5].mean(axis=0) + self.title / 2)
        self.particulars = self._particular(self.sentences)
        self.title_tokens, _ = self._telling(title)
        vectors, weights = zip(*map(self._telling, sentences), strict=True)
        self.tokens = np.concatenate(vectors)
        self.weights = np.concatenate(weights)
        self.starts = np.cumsum([0, *map(len, weights[:-1])])
        self.masses = np.add.reduceat(self.weights, self.starts) + 5

    def compare(self, comment: Encoded) -> Findings:
        tokens, weights = self._telling(comment)
        similar = np.maximum(self.tokens @ tokens.T, 0)  # (article tokens, comment tokens)
        best_by_sentence = np.maximum.reduceat(similar, self.starts)
        best = best_by_sentence.max(axis=0)
        best_in_title = np.maximum(self.title_tokens @ tokens.T, 0).max(axis=0)
        ballots = np.exp(_VOTE_SHARPNESS * best_by_sentence)
        votes = ballots / ballots.sum(axis=0) * weights * best**2
        opening = np.exp(-np.arange(len(weights)) / _OPENING_TOKENS)
        mass = weights.sum() + 5
        answered = np.add.reduceat(similar.max(axis=1) ** 2 * self.weights, self.starts)
        above_usual = np.maximum(best_by_sentence - best_by_sentence.mean(axis=0), 0)

        cosines = self.sentences @ comment.pooled
        by_sentence = {
            "cosine": cosines,
            "particular_cosine": self.particulars @ self._particular(comment.pooled),
            "token_votes": np.log1p(votes.sum(axis=1)),
            "token_votes_opening": np.log1p(votes @ opening),
            "token_votes_beyond_title": np.log1p(
                votes @ (1 - best_in_title / (best + 0.1)).clip(0)
            ),
            "token_votes_share": votes.sum(axis=1) / mass,
            "token_match": best_by_sentence @ weights / mass,
            "token_excess": np.log1p(above_usual**2 @ weights),
            "best_token": (best_by_sentence * above_usual).max(axis=1),
            "sentence_tokens_used": answered / self.masses,
        }
        overall = {
            "title_cosine": self.title @ comment.pooled,
            "article_cosine": self.article @ comment.pooled,
            "lead_cosine": self.lead @ comment.pooled,
            "best_cosine": cosines.max(),
            "top_cosines": np.sort(cosines)[-4:].mean(),
            "tokens_in_article": best @ weights / mass,
            "token_mass_in_article": np.log1p(best**4 @ weights),
            "tokens_in_title": best_in_title @ weights / mass,
            "best_title_token": best_in_title.max(),
            "best_article_token": best.max(),
            "key_token": best_by_sentence.mean(axis=0).max(),
        }
        return Findings(by_sentence, overall)

    def _particular(self, vectors: np.ndarray) -> np.ndarray:
        """What is left of a text without the subject of the whole article."""
        return unit(vectors - 0.9 * (vectors @ self.article)[..., None] * self.article)

    def _telling(self, text: Encoded) -> tuple[np.ndarray, np.ndarray]:
        """The vectors and weights of the tokens that carry meaning; at least one, if only blank."""
        weights = np.array([_weight(self.encoder, n) for n in text.token_ids.tolist()], np.float32)
        kept = weights >= _LEAST_WEIGHT
        if not kept.any():
            return np.zeros((1, len(text.pooled)), np.float32), np.zeros(1, np.float32)
        return text.token_vectors[kept], weights[kept]


@lru_cache(maxsize=1 << 16)
def _weight(encoder: Encoder, token_id: int) -> float:
    token = encoder.tokenizer.id_to_token(token_id)
    if token.startswith("##"):
        return _WORD_PIECE_WEIGHT
    return rarity(token, encoder.language) if token.isalnum() else 0.0
