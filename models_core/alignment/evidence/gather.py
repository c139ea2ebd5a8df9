"""All the evidence on a thread, as tables for the judge."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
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
    from models_core.encoder import Encoder

CANDIDATES = 12
_BLOCK = 16
# A rough first ranking, which only has to get the right sentence among the candidates.
_AFFINITY = {
    "quoted_words": 1.0,
    "marked_share": 2.0,
    "copy_route": 0.5,
    "stem_votes": 0.3,
    "token_votes": 1.0,
    "particular_cosine": 3.0,
    "sentence_length": 0.3,
    "topic_cosine": 1.0,
}

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Evidence:
    candidates: np.ndarray  # int (comments, candidates): each comment's likeliest sentences
    by_candidate: Features  # each (comments, candidates)
    overall: Features  # each (comments,)
    vectors: np.ndarray | None  # (comments, dimensions)


class _Row(NamedTuple):
    candidates: np.ndarray
    by_candidate: np.ndarray
    overall: np.ndarray
    vector: np.ndarray | None


class Gatherer:
    """Measures a thread that has sentences and comments, encoding each text once."""

    def __init__(
        self,
        thread: Thread,
        encoder: "Encoder | None" = None,
        topics: Background | None = None,
        mapper: Mapper = map,
    ) -> None:
        """`mapper` is how blocks of texts are worked through: a pool's `map` uses more cores."""
        self.mapper = mapper
        self.encoder = encoder
        language = thread.language
        title = Passage.of(thread.title, language)
        self.sentences = [Passage.of(sentence, language) for sentence in thread.sentences]
        self.comments = [Passage.of(comment.text, language) for comment in thread.comments]
        self.context = Context(reply_tree(thread.comments))
        self.sentence_style = sentence_style(title, self.sentences)
        self.words = WordEvidence(title, self.sentences, language)
        self.quotations = QuotationEvidence(title, self.sentences, language)
        self.topics = TopicEvidence(topics, self.sentences, self.comments) if topics else None
        self.meaning = None
        if encoder:
            from models_core.alignment.evidence.meaning import MeaningEvidence

            headline = thread.title or thread.sentences[0]
            first, *rest = self._in_blocks(encoder.encode_one, [headline, *thread.sentences])
            self.meaning = MeaningEvidence(encoder, first, rest)
        self._names: tuple[list[str], list[str]] = [], []

    def gather(self) -> Evidence:
        rows = self._in_blocks(self._measure, range(len(self.comments)))
        candidates = np.array([row.candidates for row in rows])
        tables = np.stack([row.by_candidate for row in rows], axis=1)
        by_candidate = dict(zip(self._names[0], tables, strict=True))
        overall = dict(zip(self._names[1], np.array([row.overall for row in rows]).T, strict=True))
        vectors = np.array([row.vector for row in rows]) if self.meaning else None

        context = self.context
        by_candidate |= context.attention(candidates, by_candidate["affinity"])
        overall |= context.position()
        overall["parent_length"] = context.of_parent(overall["length"])
        overall["article_length"] = np.full(len(rows), np.log(np.clip(len(self.sentences), 5, 200)))
        overall |= context.agreement(
            "words",
            context.word_similarities(self.comments),
            overall["words_in_parent"],
            overall["stems_in_article"],
        )
        if vectors is not None:
            overall |= context.agreement(
                "meaning",
                vectors @ vectors[context.peers].T,
                (vectors * vectors[context.parents]).sum(axis=1) * context.has_parent,
                overall["article_cosine"],
            )
        return Evidence(candidates, by_candidate, overall, vectors)

    def _measure(self, number: int) -> _Row:
        comment, above = self.comments[number], self.context.parents[number]
        parent = None if above == NO_PARENT else self.comments[above]
        findings = [
            Findings(self.sentence_style, comment_style(comment)),
            self.words.compare(comment, parent),
            self.quotations.compare(comment, parent),
        ]
        vector = None
        if self.encoder and self.meaning:
            encoded = self.encoder.encode_one(comment.text)
            findings.append(self.meaning.compare(encoded))
            vector = encoded.pooled
        if self.topics:
            findings.append(self.topics.compare(number))
        by_sentence = {name: row for found in findings for name, row in found.by_sentence.items()}
        overall = {name: value for found in findings for name, value in found.overall.items()}

        affinity = np.zeros(len(self.sentences))
        for name, weight in _AFFINITY.items():
            affinity += weight * by_sentence.get(name, 0)
        padded = np.concatenate([[affinity.mean()], affinity, [affinity.mean()]])
        by_sentence["affinity"] = affinity - affinity.mean()
        by_sentence["affinity_before"] = padded[:-2] - affinity.mean()
        by_sentence["affinity_after"] = padded[2:] - affinity.mean()
        candidates = np.argsort(-affinity, kind="stable")[:CANDIDATES]
        self._names = list(by_sentence), list(overall)
        return _Row(
            candidates,
            np.array(list(by_sentence.values()), np.float32)[:, candidates],
            np.array(list(overall.values()), np.float32),
            vector,
        )

    def _in_blocks(self, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        blocks = [items[start : start + _BLOCK] for start in range(0, len(items), _BLOCK)]
        done = self.mapper(lambda block: [work(item) for item in block], blocks)
        return [result for block in done for result in block]
