"""The few subjects that an article's sentences fall into, and the comments on each."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from models_core.alignment.evidence.passage import Passage
from models_core.alignment.thread import Subject, Verdict
from models_core.text.spelling import display_spellings
from models_core.text.tfidf import document_frequency, idf, tfidf
from models_core.text.tokens import term, words

_MOST_SUBJECTS = 6
_MOST_STRETCHES = 60
_WORDS_SHOWN = 4
# Neighbouring sentences tend to share a subject even where they share no word.
_NEARNESS = 0.25


def find_subjects(
    sentences: Sequence[Passage], verdicts: Sequence[Verdict], language: str
) -> list[Subject]:
    """Subjects in order of first appearance. Each sentence has one, and so has each comment
    that is not irrelevant: the subject of its nearest sentence."""
    if not sentences:
        return []
    groups = _group(sentences)
    spread = Counter(lemma for sentence in sentences for lemma in sentence.terms)
    on_topic = [(n, v.nearest) for n, v in enumerate(verdicts) if v.label != "irrelevant"]
    subjects = []
    for group in groups:
        members = set(group)
        subjects.append(
            Subject(
                _name([sentences[number] for number in group], spread, language),
                tuple(group),
                tuple(number for number, nearest in on_topic if nearest in members),
            )
        )
    return subjects


def _group(sentences: Sequence[Passage]) -> list[list[int]]:
    """Joins stretches of sentences by Ward's rule, which favours groups of like size."""
    stretch = max(2, math.ceil(len(sentences) / _MOST_STRETCHES))
    numbers = range(len(sentences))
    groups = [list(numbers[start : start + stretch]) for start in numbers[::stretch]]
    wanted = min(_MOST_SUBJECTS, max(1, round(math.sqrt(len(sentences) / 2))))
    similar = _similarities([[sentences[number] for number in group] for group in groups])
    cost = np.add.outer(similar.diagonal(), similar.diagonal()) - 2 * similar
    np.fill_diagonal(cost, np.inf)
    sizes = np.ones(len(groups))
    for _ in range(len(groups) - wanted):
        kept, gone = sorted(divmod(int(cost.argmin()), len(groups)))
        joined = (
            (sizes[kept] + sizes) * cost[kept]
            + (sizes[gone] + sizes) * cost[gone]
            - sizes * cost[kept, gone]
        ) / (sizes[kept] + sizes[gone] + sizes)
        cost[kept] = cost[:, kept] = joined
        cost[gone] = cost[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        groups[kept], groups[gone] = groups[kept] + groups[gone], []
    return [sorted(group) for group in groups if group]


def _similarities(stretches: Sequence[Sequence[Passage]]) -> np.ndarray:
    bags = [{t: weight for s in stretch for t, weight in s.terms.items()} for stretch in stretches]
    spread = Counter(lemma for bag in bags for lemma in bag)
    shared = [lemma for lemma, count in spread.items() if count > 1]
    table = np.array([[bag.get(lemma, 0) for lemma in shared] for bag in bags], float)
    table = tfidf(table, idf(document_frequency(table), len(bags)))
    similar = table @ table.T
    np.fill_diagonal(similar, 1)
    places = np.arange(len(bags))
    return similar + _NEARNESS * np.exp(-abs(places[:, None] - places) / 2)


def _name(sentences: Sequence[Passage], spread: Counter[str], language: str) -> tuple[str, ...]:
    """The terms that these sentences use more than the rest do, as the article spells them."""
    counts = Counter(lemma for sentence in sentences for lemma in sentence.terms)
    rarities = {t: weight for sentence in sentences for t, weight in sentence.terms.items()}
    merits = {
        lemma: (count - 0.6) * math.sqrt(count / spread[lemma]) * min(rarities[lemma], 5.5)
        for lemma, count in counts.items()
        if lemma[0].isalpha()
    }
    best = sorted(merits, key=lambda lemma: -merits[lemma])[:_WORDS_SHOWN]
    spellings = display_spellings(
        (term(word, language), word, 2 if place else 1)  # An opening capital says little.
        for sentence in sentences
        for place, word in enumerate(words(sentence.text))
    )
    return tuple(spellings[lemma] for lemma in best)
