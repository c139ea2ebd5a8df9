"""What the linker knows of a corpus before it reads a thread."""

import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from models_core.alignment.thread import Thread, check_method
from models_core.text.tokens import terms
from models_core.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from models_core.sctm.corpus import ThreadWords
    from models_core.sctm.estimator import SCTM

_TOPICS = 100
_SWEEPS = 150
_VOCABULARY_LIMIT = 20_000
# One huge thread must not take over the topics, nor the time.
_COMMENTS_FITTED = 200


@dataclass(frozen=True)
class Background:
    language: str
    vocabulary: Vocabulary
    topic_arrays: dict[str, np.ndarray] = field(default_factory=dict)
    """The fitted topic model. Empty if the method has none, or there was nothing to fit."""

    @cached_property
    def topic_model(self) -> "SCTM | None":
        if not self.topic_arrays:
            return None
        from models_core.sctm.estimator import SCTM

        return SCTM.from_arrays(self.topic_arrays)

    def to_bytes(self) -> bytes:
        names = "\n".join([self.language, *self.vocabulary.terms]).encode()
        arrays: dict = {"names": np.frombuffer(names, np.uint8), **self.topic_arrays}
        stream = io.BytesIO()
        np.savez_compressed(stream, **arrays)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = dict(np.load(io.BytesIO(data)))
        language, *known = arrays.pop("names").tobytes().decode().split("\n")
        return cls(language, Vocabulary(known), arrays)


def fit_background(
    threads: Iterable[Thread], *, language: str = "en", method: str = "default", seed: int = 0
) -> Background:
    """Fit the topics that the methods "sctm" and "corrlda" read threads by."""
    if check_method(method) == "default":
        return Background(language, Vocabulary([]))

    from models_core.sctm.estimator import SCTM
    from models_core.sctm.settings import Settings

    texts = [
        (
            [terms(sentence, language) for sentence in thread.sentences],
            [terms(comment.text, language) for comment in thread.comments[:_COMMENTS_FITTED]],
        )
        for thread in threads
    ]
    every_text = (text for sentences, comments in texts for text in sentences + comments)
    vocabulary = Vocabulary.of(every_text, min_documents=2, limit=_VOCABULARY_LIMIT)
    if not vocabulary:
        return Background(language, vocabulary)
    topics = min(_TOPICS, 5 * math.ceil(math.sqrt(len(texts))) + 5)
    make_settings = Settings if method == "sctm" else Settings.corr_lda
    settings = make_settings(n_topics=topics, sweeps=_SWEEPS, averaged_sweeps=_SWEEPS // 5)
    corpus = [thread_words(vocabulary, sentences, comments) for sentences, comments in texts]
    model = SCTM(settings, seed=seed).fit(corpus, len(vocabulary))
    return Background(language, vocabulary, model.to_arrays())


def thread_words(
    vocabulary: Vocabulary, sentences: Sequence[list[str]], comments: Sequence[list[str]]
) -> "ThreadWords":
    """A thread's terms as the sampler takes them."""
    from models_core.sctm.corpus import ThreadWords

    def ids(texts: Sequence[list[str]]) -> list[list[int]]:
        index = vocabulary.index
        return [[index[term] for term in text if term in index] for text in texts]

    return ThreadWords(ids(sentences), ids(comments))
