"""Extracts all the features of a thread, as tables for the classifier."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from models_core.alignment.background import Background
from models_core.alignment.encodings import (
    Encoding,
    Encodings,
    pack_vectors,
    unpack,
    unpack_vectors,
)
from models_core.alignment.features import CommentFeatures, Features
from models_core.alignment.features.context import Context, reply_tree
from models_core.alignment.features.lexical import QuotationFeatures, WordFeatures
from models_core.alignment.features.style import comment_style, sentence_style
from models_core.alignment.features.topics import TopicFeatures
from models_core.alignment.thread import Thread
from models_core.alignment.tokenized import Tokenized
from models_core.text.tfidf import unit_rows

if TYPE_CHECKING:
    from models_core.encoder import Encoded, Encoder

CANDIDATES = 20
_BLOCK = 16

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
Passages = tuple[Sequence[tuple[int, int]], np.ndarray]


class Vectors(NamedTuple):
    title: np.ndarray  # (dimensions,)
    sentences: np.ndarray  # (sentences, dimensions)
    comments: np.ndarray  # (comments, dimensions)


@dataclass(frozen=True)
class ThreadFeatures:
    candidates: np.ndarray  # int (comments, candidates): each comment's likeliest sentences
    by_candidate: Features  # each (comments, candidates)
    overall: Features  # each (comments,)
    vectors: Vectors | None
    context: Context
    sentences: list[Tokenized]
    comments: list[Tokenized]
    passages: Sequence[Passages] = ()
    """Each comment's own sentences with their vectors. Empty without an encoder."""
    is_multilingual: bool = False
    encodings: Encodings | None = None


class _Row(NamedTuple):
    candidates: np.ndarray
    candidate_names: tuple[str, ...]
    by_candidate: np.ndarray
    overall_names: tuple[str, ...]
    overall: np.ndarray
    to_peers: np.ndarray
    vector: np.ndarray | None = None
    passages: Passages | None = None
    encoding: Encoding | None = None


def extract_features(
    thread: Thread,
    background: Background,
    shortlist: Mapping[str, float],
    encoder: "Encoder | None" = None,
    mapper: Mapper = map,
) -> ThreadFeatures:
    """For a thread that has sentences and comments. It encodes what `thread.encodings` lacks.

    `shortlist` has the weights of the rough score that picks the candidate sentences.
    `mapper` works through blocks of texts: a pool's `map` uses more cores.
    """

    def in_blocks(work: Callable[[Any], list[Any]], items: Sequence[Any]) -> list[Any]:
        blocks = [items[start : start + _BLOCK] for start in range(0, len(items), _BLOCK)]
        return [result for block in mapper(work, blocks) for result in block]

    def encode(texts: Iterable[str]) -> "list[Encoded]":
        assert encoder
        return list(map(encoder.encode_one, texts))

    language = thread.language
    title = Tokenized.of(thread.title, language)
    sentences = [Tokenized.of(sentence, language) for sentence in thread.sentences]
    comments = [Tokenized.of(comment.text, language) for comment in thread.comments]
    context = Context(reply_tree(thread.comments), comments, [title, *sentences])
    style = sentence_style(title, sentences)
    words = WordFeatures(background, title, sentences, [comments[at] for at in context.peers])
    quotations = QuotationFeatures(title, sentences, language)
    topics = TopicFeatures(background, sentences, comments)
    known = thread.encodings or Encodings(b"", range(len(sentences)), [None] * len(comments))
    known = known._replace(comments=[e if e and e.details else None for e in known.comments])
    embeddings = None
    if encoder:
        from models_core.alignment.features.embeddings import EmbeddingFeatures, TokenMatcher

        if not (known.article and all(known.comments)):
            article = in_blocks(encode, [thread.title or thread.sentences[0], *thread.sentences])
            known = known._replace(article=pack_vectors(np.array([t.pooled for t in article])))
        slots = np.array(known.slots)
        embeddings = EmbeddingFeatures(unpack_vectors(known.article, 1 + len(sentences)), slots)
        if not all(known.comments):
            matcher = TokenMatcher(encoder, language, embeddings, article)

    def extract_row(number: int, encoded: "Encoded | None") -> _Row:
        comment = comments[number]
        parent = comments[context.parents[number]] if context.has_parent[number] else None
        groups = [
            CommentFeatures(style, comment_style(comment)),
            words.compare(comment, parent),
            quotations.compare(comment, parent),
            topics.compare(number),
        ]
        if not embeddings:
            return _shortlisted(groups, shortlist)
        encoding = matcher.pack(comment.text, encoded) if encoded else known.comments[number]
        assert encoding
        vector, details = unpack(encoding, slots)
        row = _shortlisted([*groups, embeddings.compare(vector, details)], shortlist)
        return row._replace(vector=vector, passages=details[:2], encoding=encoding)

    def extract_block(numbers: Sequence[int]) -> list[_Row]:
        # The encoder empties the processor's caches, so it runs for the whole block first.
        new = [number for number in numbers if encoder and not known.comments[number]]
        encoded = encode(comments[number].text for number in new) if new else []
        by_number = dict(zip(new, encoded, strict=True))
        return [extract_row(number, by_number.get(number)) for number in numbers]

    rows = in_blocks(extract_block, range(len(comments)))
    candidates = np.array([row.candidates for row in rows])
    tables = np.stack([row.by_candidate for row in rows], axis=1)
    pairs = dict(zip(rows[0].candidate_names, tables, strict=True))
    columns = np.array([row.overall for row in rows]).T
    overall = dict(zip(rows[0].overall_names, columns, strict=True))
    to_peers = np.array([row.to_peers for row in rows], np.float32)
    vectors = None
    if embeddings:
        pooled = np.array([row.vector for row in rows])
        vectors = Vectors(embeddings.title, embeddings.sentences, pooled)
        overall |= context.agreement(pooled, overall["article_cosine"])
        # What all comments share says nothing about which of them are alike.
        usual = pooled[context.peers].sum(axis=0) / (len(context.peers) + 3)
        centred = unit_rows(pooled - usual)
        to_peers = (to_peers + 2 * centred @ centred[context.peers].T) / 3
        pairs["centred_cosine"] = np.take_along_axis(centred @ vectors.sentences.T, candidates, 1)
        pairs["usual_cosine"] = (vectors.sentences @ usual)[candidates]
    overall |= context.find_similar(to_peers) | context.scarcity(len(sentences))
    pairs |= context.attention(candidates, pairs)
    own = [row.passages for row in rows if row.passages]
    read = sentences, comments, own, bool(encoder and encoder.multilingual)
    encodings = known._replace(comments=[row.encoding for row in rows]) if encoder else None
    return ThreadFeatures(candidates, pairs, overall, vectors, context, *read, encodings)


def _shortlisted(groups: list[CommentFeatures], shortlist: Mapping[str, float]) -> _Row:
    """One comment's features, kept for its candidate sentences only and packed to save memory."""
    by_sentence = {name: row for group in groups for name, row in group.by_sentence.items()}
    overall = {name: value for group in groups for name, value in group.overall.items()}
    scores = np.zeros(len(by_sentence["sentence_place"]) + 2)  # A zero pads each end.
    scores[1:-1] = sum(weight * by_sentence.get(name, 0) for name, weight in shortlist.items())
    scores[1:-1] -= scores[1:-1].mean()
    by_sentence["shortlist_score"] = scores[1:-1]
    by_sentence["previous_sentence_score"] = scores[:-2]
    by_sentence["next_sentence_score"] = scores[2:]
    candidates = np.argsort(-scores[1:-1], kind="stable")[:CANDIDATES]
    table = np.array(list(by_sentence.values()), np.float32)[:, candidates]
    values = np.array(list(overall.values()), np.float32)
    (to_peers,) = (group.to_peers for group in groups if group.to_peers is not None)
    return _Row(candidates, tuple(by_sentence), table, tuple(overall), values, to_peers)
