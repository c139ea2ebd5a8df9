"""Subjects: the broad topics that last, made from the narrow topics of each period's word graph.

Narrow topics that are alike found a subject, unless a known one covers them. Every article then
goes to the subject nearest to it, so a subject keeps its articles in a month when they are too few
to form a community.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from models_core.text.tfidf import document_frequency, tfidf
from models_core.wordgraph.corpus import build_corpus
from models_core.wordgraph.graph import Vectors, join_vectors, weigh
from models_core.wordgraph.nodes import find_nodes
from models_core.wordgraph.settings import LEAST_FIT, Settings
from models_core.wordgraph.tokens import TokenizedArticle
from models_core.wordgraph.topics import NO_TOPIC, SHOWN_PHRASES, Topics, by_language
from models_core.wordgraph.tracking import (
    Profile,
    article_cosines,
    cosines,
    profiles_of,
    recognise,
    summed,
)

# With hundreds of words, an old subject's general vocabulary draws in every new story.
PROFILE_WORDS = 50
# A word that is never among a period's first 50 can still be among those of many periods.
_WORDS_OF_A_PERIOD = 100
# (articles in all, the cosine from which narrow topics are of one subject), interpolated. Among
# few articles, IDF cannot keep common words out, and unrelated topics are alike.
_SAME_SUBJECT = ((30, 100, 300), (0.7, 0.3, 0.2))
_NEAR_THE_ANCHOR = 0.5
_ROUNDS = 4
_MEMORY = 0.8  # The weight of earlier periods in the IDF.
# (articles in all, articles that a new subject must have), interpolated
_LEAST_SIZE = ((14, 15, 200, 1500, 30_000), (1, 2, 3, 5, 90))


class Subject(NamedTuple):
    """One that is known already."""

    elsewhere: Profile  # of its articles in the periods that are not being fitted
    anchor: Profile | None = None  # what it was when a user named it

    def profile(self, here: Sequence[Profile] = ()) -> Profile:
        """With an anchor, it follows its articles only while they stay near to that."""
        learned = summed([self.elsewhere, *here], PROFILE_WORDS)
        if not self.anchor:
            return learned
        if cosines([learned], [self.anchor])[0, 0] < _NEAR_THE_ANCHOR:
            return self.anchor
        return summed(map(_unit, (learned, self.anchor)), PROFILE_WORDS)


class Presence(NamedTuple):
    """A subject in one period."""

    article_count: int
    profile: Profile
    phrases: list[str]


class Subjects(NamedTuple):
    profiles: list[Profile]  # the known subjects, then the new ones
    cosines: list[np.ndarray]  # for each period: (articles, subjects)
    presences: list[dict[int, Presence]]  # for each period, by the subject's position


def find_subjects(periods: Sequence[Topics], known: Sequence[Subject]) -> Subjects:
    """The subjects of these periods' articles, refined in a few rounds of spherical k-means."""
    groups, count = _founders(periods, known)
    subjects = [*known, *[Subject({})] * (count - len(known))]
    fewest = np.interp(sum(map(len, groups)), *_LEAST_SIZE)
    for _ in range(_ROUNDS):
        parts = _profiles(periods, groups, len(subjects))
        profiles = [subject.profile(here) for subject, *here in zip(subjects, *parts, strict=True)]
        fits = [article_cosines(period.vectors, profiles) for period in periods]
        members = np.concatenate([nearest(each) for each in fits])
        sizes = np.bincount(members[members != NO_TOPIC], minlength=len(subjects))
        kept = [n for n, size in enumerate(sizes) if n < len(known) or size >= int(fewest)]
        subjects, profiles = [subjects[n] for n in kept], [profiles[n] for n in kept]
        fits = [each[:, kept] for each in fits]
        groups = [nearest(each) for each in fits]
    parts = _profiles(periods, groups, len(subjects))
    return Subjects(profiles, fits, list(map(_presences, periods, groups, parts)))


def nearest(fits: np.ndarray, least: float = LEAST_FIT) -> np.ndarray:
    """The best column of each row, or NO_TOPIC."""
    if not fits.shape[1]:
        return np.full(len(fits), NO_TOPIC)
    return np.where(fits.max(axis=1) >= least, fits.argmax(axis=1), NO_TOPIC)


def _founders(periods: Sequence[Topics], known: Sequence[Subject]) -> tuple[list[np.ndarray], int]:
    """Each article's subject by way of its narrow topic, and the number of subjects."""
    from scipy.cluster.hierarchy import fcluster, linkage

    narrow = [
        profile
        for each in periods
        for profile in profiles_of(each.vectors, each.assignments, len(each.topics), PROFILE_WORDS)
    ]
    least = float(np.interp(sum(len(each.cosines) for each in periods), *_SAME_SUBJECT))
    profiles = [each.profile() for each in known]
    subject = nearest(cosines(narrow, profiles), least)
    for number, same in recognise(narrow, profiles).items():
        if subject[number] == NO_TOPIC and same not in subject:
            subject[number] = same
    founders = np.flatnonzero(subject == NO_TOPIC)
    subject[founders] = len(known)
    if len(founders) > 1:
        profiles = [narrow[number] for number in founders]
        distances = 1 - cosines(profiles, profiles)[np.triu_indices(len(founders), 1)]
        tree = linkage(distances.clip(0), "average")
        subject[founders] += fcluster(tree, 1 - least, "distance") - 1
    parts = np.split(subject, np.cumsum([len(each.topics) for each in periods])[:-1])
    groups = [
        np.append(part, NO_TOPIC)[period.assignments]
        for period, part in zip(periods, parts, strict=True)
    ]
    return groups, max(len(known), subject.max(initial=-1) + 1)


def _profiles(
    periods: Sequence[Topics], groups: Sequence[np.ndarray], count: int
) -> list[list[Profile]]:
    return [
        profiles_of(period.vectors, group, count, _WORDS_OF_A_PERIOD)
        for period, group in zip(periods, groups, strict=True)
    ]


def _presences(period: Topics, group: np.ndarray, profiles: list[Profile]) -> dict[int, Presence]:
    vectors, found = period.vectors, {}
    column = {term: number for number, term in enumerate(vectors.terms)}
    overall = vectors.tfidf.sum(axis=0)
    for number, profile in enumerate(profiles):
        if profile:
            at, mass = np.array([column[term] for term in profile]), np.array([*profile.values()])
            # A word that other subjects use as much says less about this one.
            at = at[np.argsort(-mass * np.sqrt(mass / overall[at]), kind="stable")]
            terms, labels = [vectors.terms[n] for n in at], [vectors.labels[n] for n in at]
            phrases = period.collocations.phrases(terms, labels, SHOWN_PHRASES)
            found[number] = Presence(int((group == number).sum()), profile, phrases)
    return found


def _unit(profile: Profile) -> Profile:
    length = float(np.linalg.norm(list(profile.values())))
    return {term: weight / length for term, weight in profile.items()}


def remembering(period: Topics, earlier_idfs: Mapping[str, float]) -> Topics:
    """With its articles weighted by a running mean of IDF, which continues `earlier_idfs`.

    By one month's IDF, the words of a subject that fills that month would count for nothing, and
    the subject would fall apart.
    """
    if not earlier_idfs:
        return period
    own = period.vectors
    earlier = np.array([earlier_idfs.get(term, earlier_idfs[""]) for term in own.terms])
    idfs = _MEMORY * earlier + (1 - _MEMORY) * own.idfs
    weights = tfidf(own.tfidf, (idfs / own.idfs).astype(np.float32))
    return period._replace(vectors=own._replace(idfs=idfs, tfidf=weights))


def idfs_of(vectors: Vectors) -> dict[str, float]:
    """What `weigh_like` needs. Terms of one article share the entry "", which halves its size."""
    recurring = np.flatnonzero(document_frequency(vectors.tfidf) > 1)
    idfs = {vectors.terms[number]: round(float(vectors.idfs[number]), 2) for number in recurring}
    return idfs | {"": float(vectors.idfs.max(initial=1))}


def weigh_like(
    articles: Sequence[TokenizedArticle], idfs: Mapping[str, float], settings: Settings
) -> Vectors:
    """New articles, weighted as those of a period that was fitted without them."""
    groups, parts = by_language(articles), []
    for numbers in groups:
        corpus = build_corpus([articles[number] for number in numbers], settings.stop_words)
        parts.append(weigh(corpus, find_nodes(corpus, settings.nodes), idfs))
    return join_vectors(parts, np.concatenate(groups))
