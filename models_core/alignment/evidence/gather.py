"""All the evidence on a thread, as tables for the judge."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from models_core.alignment.background import Background
from models_core.alignment.evidence.context import Context, Features
from models_core.alignment.evidence.passage import Findings, Passage
from models_core.alignment.evidence.quotations import QuotationEvidence
from models_core.alignment.evidence.style import comment_style, sentence_style
from models_core.alignment.evidence.topics import TopicEvidence
from models_core.alignment.evidence.words import WordEvidence
from models_core.alignment.replies import NO_PARENT, reply_tree
from models_core.alignment.thread import Thread

if TYPE_CHECKING:
    from models_core.encoder import Encoded, Encoder

CANDIDATES = 20
_BLOCK = 16

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Vectors(NamedTuple):
    title: np.ndarray  # (dimensions,)
    sentences: np.ndarray  # (sentences, dimensions)
    comments: np.ndarray  # (comments, dimensions)


@dataclass(frozen=True)
class Evidence:
    candidates: np.ndarray  # int (comments, candidates): each comment's likeliest sentences
    by_candidate: Features  # each (comments, candidates)
    overall: Features  # each (comments,)
    context: Context
    vectors: Vectors | None = None


class _Row(NamedTuple):
    candidates: np.ndarray
    candidate_names: tuple[str, ...]
    by_candidate: np.ndarray
    overall_names: tuple[str, ...]
    overall: np.ndarray
    vector: np.ndarray | None


class Gatherer:
    """Measures a thread that has sentences and comments, encoding each text once."""

    def __init__(
        self,
        thread: Thread,
        background: Background,
        shortlist: Mapping[str, float],
        encoder: "Encoder | None" = None,
        mapper: Mapper = map,
    ) -> None:
        """`shortlist` weighs the measurements into the rough affinity that picks the candidates.

        `mapper` works through blocks of texts: a pool's `map` uses more cores.
        """
        self.shortlist = shortlist
        self.encoder = encoder
        self.mapper = mapper
        language = thread.language
        title = Passage.of(thread.title, language)
        self.sentences = [Passage.of(sentence, language) for sentence in thread.sentences]
        self.comments = [Passage.of(comment.text, language) for comment in thread.comments]
        self.article = " ".join([thread.title, *thread.sentences]).lower()
        subject = frozenset(term for text in (title, *self.sentences) for term in text.terms)
        self.context = Context(reply_tree(thread.comments), self.comments, subject)
        peers = [self.comments[peer] for peer in self.context.peers]
        self.sentence_style = sentence_style(title, self.sentences)
        self.words = WordEvidence(background, title, self.sentences, peers)
        self.quotations = QuotationEvidence(title, self.sentences, language)
        self.topics = TopicEvidence(background, self.sentences, self.comments)
        self.meaning = None
        if encoder:
            from models_core.alignment.evidence.meaning import MeaningEvidence

            texts = [thread.title or thread.sentences[0], *thread.sentences]
            headline, *encoded = self._in_blocks(self._encode, texts)
            self.meaning = MeaningEvidence(encoder, headline, encoded)

    def gather(self) -> Evidence:
        rows = self._in_blocks(self._measure_block, range(len(self.comments)))
        candidates = np.array([row.candidates for row in rows])
        tables = np.stack([row.by_candidate for row in rows], axis=1)
        columns = np.array([row.overall for row in rows]).T
        by_candidate = dict(zip(rows[0].candidate_names, tables, strict=True))
        overall = dict(zip(rows[0].overall_names, columns, strict=True))

        context = self.context
        by_candidate |= context.attention(candidates, by_candidate)
        overall["is_reply"] = context.depths > 0
        overall["parent_words_in_article"] = context.of_parent(overall["words_in_article"])
        overall["parent_thread_gain"] = context.of_parent(overall["thread_gain"])
        overall |= context.hardships(len(self.sentences), overall["brevity"])
        vectors = None
        if self.meaning:
            comments = np.array([row.vector for row in rows])
            vectors = Vectors(self.meaning.title, self.meaning.sentences, comments)
            overall |= context.agreement(comments, overall["article_cosine"])
        return Evidence(candidates, by_candidate, overall, context, vectors)

    def _measure_block(self, numbers: Sequence[int]) -> list[_Row]:
        # The encoder empties the processor's caches, so it runs for the whole block first.
        encoded = self._encode([self.comments[number].text for number in numbers])
        return [self._measure(*pair) for pair in zip_longest(numbers, encoded)]

    def _encode(self, texts: Sequence[str]) -> "list[Encoded]":
        return list(map(self.encoder.encode_one, texts)) if self.encoder else []

    def _measure(self, number: int, encoded: "Encoded | None") -> _Row:
        comment, above = self.comments[number], self.context.parents[number]
        parent = None if above == NO_PARENT else self.comments[above]
        findings = [
            Findings(self.sentence_style, comment_style(comment, self.article)),
            self.words.compare(comment, parent),
            self.quotations.compare(comment, parent),
            self.topics.compare(number),
        ]
        if self.meaning and encoded:
            findings.append(self.meaning.compare(encoded))
        by_sentence = {name: row for found in findings for name, row in found.by_sentence.items()}
        overall = {name: value for found in findings for name, value in found.overall.items()}

        affinity = np.zeros(len(self.sentences) + 2)
        affinity[1:-1] = sum(w * by_sentence.get(name, 0) for name, w in self.shortlist.items())
        affinity[1:-1] -= affinity[1:-1].mean()
        by_sentence["affinity"] = affinity[1:-1]
        by_sentence["affinity_before"] = affinity[:-2]
        by_sentence["affinity_after"] = affinity[2:]
        candidates = np.argsort(-affinity[1:-1], kind="stable")[:CANDIDATES]
        return _Row(
            candidates,
            tuple(by_sentence),
            np.array(list(by_sentence.values()), np.float32)[:, candidates],
            tuple(overall),
            np.array(list(overall.values()), np.float32),
            encoded.pooled if encoded else None,
        )

    def _in_blocks(self, work: Callable[[Any], list[Any]], items: Sequence[Any]) -> list[Any]:
        blocks = [items[start : start + _BLOCK] for start in range(0, len(items), _BLOCK)]
        return [result for block in self.mapper(work, blocks) for result in block]
