"""Finds the views that recur, by a learned probability that two comments make the same point."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_expit

from models_core.brief.discussion import Discussion, Point, Post
from models_core.text.similarity import normalized
from models_core.text.tfidf import idf, unit_rows
from models_core.text.tokens import stem

MOST_POINTS = 8
_SAMPLE = 600
_FEWEST_READERS = 3
_LISTED_FROM, _LIKE_FROM = 0.3, 0.15
_PLACED_SHARE = 0.15


class Views(NamedTuple):
    """What the sentence model says of each comment."""

    log_odds: np.ndarray  # (posts,): that it makes a point; minus infinity if it cannot
    sentence: np.ndarray  # int (posts,): which of its spans would be quoted
    quotable: np.ndarray  # (posts,): from 0 to 1, how well that reads alone; 0 if it may not be


class Pairs:
    """Features of pairs of the comments that may make a point, which it numbers from 0.

    A long thread is represented by its first `sample` ones, which are spread evenly over it.
    """

    def __init__(self, discussion: Discussion, views: Views) -> None:
        posts = discussion.posts
        able = [n for n in np.flatnonzero(np.isfinite(views.log_odds)) if not posts[n].is_off_topic]
        originals = {normalized(posts[number].text): number for number in reversed(able)}
        self.posts = np.random.default_rng(0).permutation(np.array([*originals.values()], int))
        self.sample = np.arange(min(len(self.posts), _SAMPLE))
        self.vectors = unit_rows(discussion.vectors[self.posts] - discussion.centre)
        self.words = _word_vectors([posts[number] for number in self.posts])
        self.views = log_expit(views.log_odds[self.posts]).astype(np.float32)

    def features(self, rows: np.ndarray, columns: np.ndarray) -> list[np.ndarray]:
        """Each is (rows, columns), or can be broadcast to it."""
        return [
            np.ones((1, 1), np.float32),
            self.vectors[rows] @ self.vectors[columns].T,
            (self.words[rows] @ self.words[columns].T).toarray(),
            self.views[rows, None] + self.views[columns],
        ]

    def same_point(self, weights: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return expit(sum(map(np.multiply, weights, self.features(rows, columns))))


def find_points(discussion: Discussion, views: Views, weights: np.ndarray) -> list[Point]:
    pairs = Pairs(discussion, views)
    if len(pairs.posts) < _FEWEST_READERS:
        return []
    posts = [discussion.posts[number] for number in pairs.posts]
    readers = np.unique([hash(post.reader) for post in posts], return_inverse=True)[1]
    sample = pairs.sample
    same = pairs.same_point(weights, sample, sample) * (readers[sample, None] != readers[sample])
    quoted = _exemplars(same, views.quotable[pairs.posts[sample]])
    like = pairs.same_point(weights, quoted, np.arange(len(posts)))
    like[:, quoted] = 0
    points = []
    for row, exemplar in enumerate(quoted):
        closest = np.flatnonzero((like.argmax(axis=0) == row) & (like[row] >= _LIKE_FROM))
        closest = np.r_[exemplar, closest[np.argsort(-like[row, closest], kind="stable")]]
        firsts = np.sort(np.unique(readers[closest], return_index=True)[1])
        if len(firsts) < _FEWEST_READERS:
            continue
        is_listed = like[row, closest] >= _LISTED_FROM
        is_listed[firsts[:_FEWEST_READERS]] = True
        members = pairs.posts[closest[is_listed]].tolist()
        start, end = posts[exemplar].spans[views.sentence[members[0]]]
        passage = _passage([discussion.posts[number] for number in members])
        points.append(Point(members[0], (start, end), passage, tuple(members)))
    return sorted(points, key=lambda point: -len(point.members))


def _exemplars(same: np.ndarray, quotable: np.ndarray) -> np.ndarray:
    """Greedy facility location: each is the one that best speaks for those not yet spoken for."""
    same = same**2
    covered = np.zeros(len(same), np.float32)
    chosen: list[int] = []
    for _ in range(MOST_POINTS):
        gains = np.maximum(same - covered, 0).sum(axis=1) * quotable
        if gains.max() <= 0:
            break
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, same[chosen[-1]])
    return np.array(chosen, int)


def _passage(members: Sequence[Post]) -> int | None:
    """The sentence that the members gather around, if enough of them do."""
    votes: Counter[int] = Counter()
    for sentence, probability in filter(None, (post.place for post in members)):
        votes.update({sentence: probability})
    around = {at: votes[at - 1] + votes[at] + votes[at + 1] for at in votes}
    best = max(around, key=lambda at: (around[at], votes[at]), default=None)
    return best if best is not None and around[best] >= _PLACED_SHARE * len(members) else None


def _word_vectors(posts: Sequence[Post]) -> csr_array:
    """Stems, weighted by how rare they are in the language and in this thread."""
    columns: dict[str, int] = {}
    stems = [columns.setdefault(stem(term), len(columns)) for post in posts for term in post.terms]
    weights = np.array([weight for post in posts for weight in post.terms.values()], np.float32)
    frequency = np.bincount(np.array(stems, int))[stems]
    weights *= idf(frequency, len(posts)) * (frequency > 1)
    ends = np.cumsum([0, *(len(post.terms) for post in posts)])
    return unit_rows(csr_array((np.sqrt(weights), stems, ends), (len(posts), len(columns))))
