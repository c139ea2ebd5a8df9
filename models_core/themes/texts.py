"""Texts, preprocessed once for any number of models."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from statistics import mode
from typing import TYPE_CHECKING, Any

import numpy as np

from models_core.text import tokens
from models_core.text.language import detect_language
from models_core.text.similarity import normalized
from models_core.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from models_core.encoder import Encoder

_SKIP_GRAM_WINDOW = 4
_SHORTEST_REPEAT = 40  # in characters


def without_repeats(texts: Iterable[str], language: str) -> Iterator[str]:
    """Each text less the sentences that an earlier one has, unless that is all of it.

    Comments that paste one sentence of their article share its words, but are not about them.
    """
    seen: set[str] = set()
    for text in texts:
        sentences = tokens.sentences(text, language)
        keys = list(map(normalized, sentences))
        own = [sentence for sentence, key in zip(sentences, keys, strict=True) if key not in seen]
        seen.update(key for key in keys if len(key) >= _SHORTEST_REPEAT)
        yield "\n".join(own) or text


class Texts:
    """Texts with their terms and sentence vectors, each worked out when first needed and kept.

    Give the same `Texts` to several models, or to one model at several K, and they share the
    tokenising, the encoding and whatever they put in `shared`.
    """

    def __init__(
        self,
        texts: Sequence[str],
        *,
        language: str = "en",
        encoder: "Encoder | None" = None,
        vectors: np.ndarray | None = None,
        likely_languages: Sequence[str] | None = None,
    ) -> None:
        """`vectors`, (texts, dimensions), spares the encoder's work where they are known.

        A text is taken to be in `language`, or in its own of `likely_languages`, unless it is
        clearly in another.
        """
        if isinstance(texts, str):
            raise ValueError("Give a list of texts, not one text.")
        self.texts = list(texts)
        if vectors is not None and len(vectors) != len(self.texts):
            raise ValueError(f"There are {len(self.texts)} texts but {len(vectors)} vectors.")
        self.language = language
        self.encoder = encoder if encoder and encoder.reads(language) else None
        self.shared: dict[tuple[object, ...], Any] = {}
        self._vectors = vectors
        self._likely_languages = likely_languages or [language] * len(self.texts)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def languages(self) -> list[str]:
        return list(map(detect_language, self.texts, self._likely_languages))

    def language_of(self, rows: Iterable[int]) -> str:
        """That of most of these texts."""
        return mode([self.languages[row] for row in rows] or [self.language])

    @cached_property
    def terms(self) -> list[list[str]]:
        return list(map(tokens.terms, self.texts, self.languages))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The terms that at least two texts have."""
        return Vocabulary.of(self.terms, 2)

    @cached_property
    def counts(self) -> "csr_array":
        """(texts, vocabulary)"""
        return self.vocabulary.encode(self.terms).counts(len(self.vocabulary))

    @property
    def vectors(self) -> np.ndarray | None:
        """None when none were given and no encoder reads this language."""
        if self._vectors is None and self.encoder:
            self._vectors = self.encoder.encode(self.texts)
        return self._vectors

    def word_vectors(
        self, vocabulary: Vocabulary, dimensions: int, passes: int, seed: int
    ) -> np.ndarray:
        """Skip-gram vectors learned from these texts: float32 (vocabulary, dimensions)."""
        key = ("skip-gram", len(vocabulary), dimensions, passes, seed)
        if key not in self.shared:
            from gensim.models import Word2Vec

            known = [[term for term in terms if term in vocabulary.index] for terms in self.terms]
            # One worker: gensim's threads race, and the seed would no longer fix the result.
            model = Word2Vec(
                known,
                vector_size=dimensions,
                window=_SKIP_GRAM_WINDOW,
                sg=1,
                min_count=1,
                epochs=passes,
                seed=seed,
                workers=1,
            )
            vectors = model.wv[vocabulary.terms]
            # Centred, because vectors from few texts all point nearly the same way.
            self.shared[key] = vectors - vectors.mean(axis=0)
        return self.shared[key]
