"""Linking by one cosine, with thresholds chosen on the other folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from models_core.alignment.features.extract import Vectors
from models_core.alignment.thread import Link, Verdict
from models_core.alignment.training.data import LABELS, AnnotatedThread
from models_core.alignment.training.fit import HIDDEN_SHARES
from models_core.text.tokens import terms


class Cosines(NamedTuple):
    to_sentences: np.ndarray  # (comments, sentences)
    to_article: np.ndarray  # (comments,)


def tfidf_cosines(examples: Sequence[AnnotatedThread]) -> list[Cosines]:
    texts = [(e.thread.sentences, [c.text for c in e.thread.comments]) for e in examples]
    weigher = TfidfVectorizer(analyzer=terms, sublinear_tf=True)
    weigher.fit(text for sentences, comments in texts for text in (*sentences, *comments))
    found = []
    for sentences, comments in texts:
        targets = weigher.transform([*sentences, " ".join(sentences)])
        table = (weigher.transform(comments) @ targets.T).toarray()
        found.append(Cosines(table[:, :-1], table[:, -1]))
    return found


def encoder_cosines(vectors: Vectors) -> Cosines:
    article = vectors.sentences.mean(axis=0)
    to_article = vectors.comments @ article / np.linalg.norm(article)
    return Cosines(vectors.comments @ vectors.sentences.T, to_article)


def by_cosine(
    examples: Sequence[AnnotatedThread], cosines: Sequence[Cosines], folds: np.ndarray
) -> list[list[Verdict]]:
    kinds = np.array([answer.kind for example in examples for answer in example.answers])
    comment_folds = np.repeat(folds, [len(example.answers) for example in examples])
    best = np.concatenate([each.to_sentences.max(axis=1) for each in cosines])
    to_article = np.concatenate([each.to_article for each in cosines])
    thresholds = {}
    for fold in set(folds):
        seen = np.isin(kinds, LABELS) & (comment_folds != fold)
        order = np.argsort(-best[seen])
        right = np.cumsum(kinds[seen][order] == "specific")
        f1 = right / (np.arange(1, len(right) + 1) + right[-1])
        hide_below = np.quantile(to_article[seen & (kinds != "irrelevant")], HIDDEN_SHARES["drift"])
        thresholds[fold] = best[seen][order][f1.argmax()], hide_below
    return [
        [_verdict(row, relevance, *thresholds[fold]) for row, relevance in zip(*each, strict=True)]
        for each, fold in zip(cosines, folds, strict=True)
    ]


def _verdict(row: np.ndarray, relevance: float, link_from: float, hide_below: float) -> Verdict:
    nearest = int(row.argmax())
    if row[nearest] >= link_from:
        return Verdict("specific", relevance, "", nearest, (Link(nearest, row[nearest]),))
    return Verdict(
        "irrelevant" if relevance < hide_below else "general", relevance, "", nearest, ()
    )
