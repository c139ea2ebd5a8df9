"""The few subjects that an article's sentences fall into, and the comments on each."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from models_core.alignment.thread import Subject, Verdict
from models_core.alignment.tokenized import Tokenized
from models_core.text.spelling import display_spellings
from models_core.text.tfidf import document_frequency, idf, tfidf
from models_core.text.tokens import term, words

_MOST_SUBJECTS = 6
_MOST_SEGMENTS = 60
_WORDS_SHOWN = 4
# Neighbouring sentences tend to share a subject even where they share no word.
_PROXIMITY_WEIGHT = 0.25


def find_subjects(
    sentences: Sequence[Tokenized], verdicts: Sequence[Verdict], language: str
) -> list[Subject]:
    """Subjects in order of first appearance. Each sentence has one, and so has each comment
    that is not irrelevant: the subject of its nearest sentence."""
    if not sentences:
        return []
    groups = _group(sentences)
    frequency = Counter(lemma for sentence in sentences for lemma in sentence.terms)
    on_topic = [(n, v.nearest) for n, v in enumerate(verdicts) if v.label != "irrelevant"]
    subjects = []
    for group in groups:
        members = set(group)
        subjects.append(
            Subject(
                _name([sentences[number] for number in group], frequency, language),
                tuple(group),
                tuple(number for number, nearest in on_topic if nearest in members),
            )
        )
    return subjects


def _group(sentences: Sequence[Tokenized]) -> list[list[int]]:
    """Ward's clustering of short segments of the article, which favours groups of like size."""
    from scipy.cluster.hierarchy import cut_tree, ward  # Slow, and an excerpt does without.

    count = min(_MOST_SUBJECTS, round(math.sqrt(len(sentences) / 2)))
    if count <= 1:
        return [list(range(len(sentences)))]
    size = max(2, math.ceil(len(sentences) / _MOST_SEGMENTS))
    similar = _similarities([sentences[at : at + size] for at in range(0, len(sentences), size)])
    squared = np.add.outer(similar.diagonal(), similar.diagonal()) - 2 * similar
    tree = ward(np.sqrt(squared[np.triu_indices(len(squared), 1)]))
    clusters = cut_tree(tree, count).ravel().repeat(size)[: len(sentences)]
    return [np.flatnonzero(clusters == cluster).tolist() for cluster in range(count)]


def _similarities(segments: Sequence[Sequence[Tokenized]]) -> np.ndarray:
    bags = [{t: weight for s in segment for t, weight in s.terms.items()} for segment in segments]
    frequency = Counter(lemma for bag in bags for lemma in bag)
    shared = [lemma for lemma, count in frequency.items() if count > 1]
    table = np.array([[bag.get(lemma, 0) for lemma in shared] for bag in bags], float)
    table = tfidf(table, idf(document_frequency(table), len(bags)))
    similar = table @ table.T
    np.fill_diagonal(similar, 1)
    places = np.arange(len(bags))
    return similar + _PROXIMITY_WEIGHT * np.exp(-abs(places[:, None] - places) / 2)


def _name(
    sentences: Sequence[Tokenized], frequency: Counter[str], language: str
) -> tuple[str, ...]:
    """The terms that these sentences use more than the rest do, as the article spells them."""
    counts = Counter(lemma for sentence in sentences for lemma in sentence.terms)
    idfs = {t: weight for sentence in sentences for t, weight in sentence.terms.items()}
    scores = {
        lemma: (count - 0.6) * math.sqrt(count / frequency[lemma]) * min(idfs[lemma], 5.5)
        for lemma, count in counts.items()
        if lemma[0].isalpha()
    }
    best = sorted(scores, key=lambda lemma: -scores[lemma])[:_WORDS_SHOWN]
    spellings = spellings_in((sentence.text for sentence in sentences), language)
    return tuple(spellings[lemma] for lemma in best)


def spellings_in(sentences: Iterable[str], language: str) -> dict[str, str]:
    return display_spellings(
        (lemma, word, 2 if place else 1)  # An opening capital says little.
        for sentence in sentences
        for place, word in enumerate(words(sentence))
        if (lemma := term(word, language))
    )
