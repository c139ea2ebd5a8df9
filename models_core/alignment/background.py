"""The background model: a corpus's term counts and, for some methods, its topics."""

import io
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from models_core.alignment.thread import Thread, check_method
from models_core.alignment.tokenized import LONGEST_TEXT
from models_core.text.frequency import word_frequency
from models_core.text.tokens import terms
from models_core.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from models_core.sctm.corpus import ThreadWords
    from models_core.sctm.estimator import SCTM

_VOCABULARY_LIMIT = 30_000
# One huge thread must take over neither the counts nor the time.
_COMMENTS_FITTED = 200
_TERMS_IN_RUNNING_TEXT = 0.5
# The corpus's counts are interpolated with the language's. Their weight grows towards the
# maximum, and is half of it at this many terms.
_MAX_CORPUS_WEIGHT = 0.6
_HALF_WEIGHT_TERMS = 20_000
_MOST_TOPICS = 100
_SWEEPS = 150
_WORD_PRIOR = 0.05  # With the authors' 1, a corpus of this size leaves most topics unused.


@dataclass(frozen=True)
class Background:
    language: str
    vocabulary: Vocabulary = field(default_factory=lambda: Vocabulary([]))
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    """The comments that use each term, outside the thread that uses it most.

    So no thread makes its own words look common, whether or not it was in the sample.
    """
    topic_arrays: dict[str, np.ndarray] = field(default_factory=dict)
    """The fitted topic model. Empty if the method has none, or there was nothing to fit."""

    def share(self, term: str) -> float:
        """The probability that a term in a comment on some other article is this one."""
        weight, by_corpus = self._corpus_shares
        in_language = word_frequency(term, self.language) / _TERMS_IN_RUNNING_TEXT
        return (1 - weight) * in_language + weight * by_corpus.get(term, 0.0)

    @cached_property
    def _corpus_shares(self) -> tuple[float, dict[str, float]]:
        total = int(self.counts.sum())
        shares = (self.counts / max(total, 1)).tolist()
        weight = _MAX_CORPUS_WEIGHT * total / (total + _HALF_WEIGHT_TERMS)
        return weight, dict(zip(self.vocabulary.terms, shares, strict=True))

    @cached_property
    def topic_model(self) -> "SCTM | None":
        if not self.topic_arrays:
            return None
        from models_core.sctm.estimator import SCTM

        return SCTM.from_arrays(self.topic_arrays)

    def to_bytes(self) -> bytes:
        names = np.frombuffer("\n".join([self.language, *self.vocabulary.terms]).encode(), np.uint8)
        arrays: dict[str, Any] = {"_names": names, "_counts": self.counts, **self.topic_arrays}
        stream = io.BytesIO()
        np.savez_compressed(stream, **arrays)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = dict(np.load(io.BytesIO(data)))
        language, *known = arrays.pop("_names").tobytes().decode().split("\n")
        return cls(language, Vocabulary(known), arrays.pop("_counts"), arrays)


def fit_background(
    threads: Iterable[Thread], *, language: str = "en", method: str = "default", seed: int = 0
) -> Background:
    """Counts the comments' terms; for the methods "sctm" and "corrlda", also fits topics."""
    with_topics = check_method(method) != "default"
    articles, discussions = [], []
    for thread in threads:
        articles.append(term_lists(thread.sentences if with_topics else [], language))
        texts = [comment.text for comment in thread.comments[:_COMMENTS_FITTED]]
        discussions.append(term_lists(texts, language))
    every_text = (text for texts in articles + discussions for text in texts)
    vocabulary = Vocabulary.of(every_text, min_documents=2, limit=_VOCABULARY_LIMIT)

    everywhere: Counter[str] = Counter()
    in_one_thread: dict[str, int] = {}
    for comments in discussions:
        for term, count in Counter(term for text in comments for term in set(text)).items():
            everywhere[term] += count
            in_one_thread[term] = max(count, in_one_thread.get(term, 0))
    counts = [everywhere[term] - in_one_thread.get(term, 0) for term in vocabulary.terms]

    topic_arrays = {}
    if with_topics and vocabulary:
        corpus = [thread_words(vocabulary, *t) for t in zip(articles, discussions, strict=True)]
        topic_arrays = _fit_topics(corpus, len(vocabulary), method, seed).to_arrays()
    return Background(language, vocabulary, np.array(counts, np.int32), topic_arrays)


def term_lists(texts: Iterable[str], language: str) -> list[list[str]]:
    return [terms(text[:LONGEST_TEXT], language) for text in texts]


def thread_words(
    vocabulary: Vocabulary, sentences: Sequence[list[str]], comments: Sequence[list[str]]
) -> "ThreadWords":
    """A thread's terms as the sampler takes them."""
    from models_core.sctm.corpus import ThreadWords

    def ids(texts: Sequence[list[str]]) -> list[list[int]]:
        index = vocabulary.index
        return [[index[term] for term in text if term in index] for text in texts]

    return ThreadWords(ids(sentences), ids(comments))


def _fit_topics(
    corpus: list["ThreadWords"], vocabulary_size: int, method: str, seed: int
) -> "SCTM":
    from models_core.sctm.estimator import SCTM
    from models_core.sctm.settings import Settings

    make_settings = Settings if method == "sctm" else Settings.corr_lda
    settings = make_settings(
        n_topics=min(_MOST_TOPICS, 5 + 6 * math.isqrt(len(corpus))),
        word_prior=_WORD_PRIOR,
        sweeps=_SWEEPS,
        averaged_sweeps=_SWEEPS // 5,
    )
    return SCTM(settings, seed=seed).fit(corpus, vocabulary_size)
