"""Texts made ready once, for any number of models."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from models_core.text import tokens

if TYPE_CHECKING:
    from models_core.encoder import Encoder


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
    ) -> None:
        """`vectors`, (texts, dimensions), spares the encoder's work where they are known."""
        if isinstance(texts, str):
            raise ValueError("Give a list of texts, not one text.")
        self.texts = list(texts)
        if vectors is not None and len(vectors) != len(self.texts):
            raise ValueError(f"There are {len(self.texts)} texts but {len(vectors)} vectors.")
        self.language = language
        self.encoder = encoder if encoder and encoder.language == language else None
        self.shared: dict[tuple[object, ...], Any] = {}
        self._vectors = vectors

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def terms(self) -> list[list[str]]:
        return [tokens.terms(text, self.language) for text in self.texts]

    @property
    def vectors(self) -> np.ndarray | None:
        """None when none were given and no encoder reads this language."""
        if self._vectors is None and self.encoder:
            self._vectors = self.encoder.encode(self.texts)
        return self._vectors
