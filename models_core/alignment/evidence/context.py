"""What the rest of the thread says about a comment."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment.evidence.passage import Passage
from models_core.alignment.replies import NO_PARENT, Replies

# A comment is compared with a fixed number of others, which keeps the time linear.
_PEERS = 56
_NO_PEER = -1
_COPY = 0.9
# The article counts as about two peers, and so stands in where there are few.
_ARTICLE_WEIGHT, _ARTICLE_DISCOUNT = 0.6, 0.8
# Most of the threads that the judges were fitted on have more than this to go on.
_USUAL_SENTENCES, _USUAL_PEERS, _USUAL_BREVITY = 15, 12, 0.17

Features = dict[str, np.ndarray]


class Context:
    def __init__(
        self, replies: Replies, comments: Sequence[Passage], subject: frozenset[str]
    ) -> None:
        """The peers are distinct comments: those that use the article's words, from the top."""
        self.parents, self.depths = replies
        self.has_parent = self.parents != NO_PARENT
        apart = np.array([subject.isdisjoint(comment.terms) for comment in comments])
        distinct: dict[tuple[str, ...], int] = {}
        for number in np.lexsort((self.depths, apart)).tolist():
            distinct.setdefault(tuple(comments[number].terms), number)
            if len(distinct) == _PEERS:
                break
        self.peers = np.array(list(distinct.values()))
        # The peer that each comment is, or is a copy of.
        self._own_peers = np.array([distinct.get(tuple(c.terms), _NO_PEER) for c in comments])

    def of_parent(self, values: np.ndarray) -> np.ndarray:
        """The parent's value, and zero for a comment without one."""
        return np.where(self.has_parent, values[self.parents], 0)

    def hardships(self, sentence_count: int, brevities: np.ndarray) -> Features:
        """How much less there is to go on than in an ordinary thread, where each is zero."""
        brevity = (brevities[self.peers].sum() + 3 * _USUAL_BREVITY) / (len(self.peers) + 3)
        shortfalls = {
            "short_article": sentence_count**-0.5 - _USUAL_SENTENCES**-0.5,
            "few_comments": len(self.peers) ** -0.5 - _USUAL_PEERS**-0.5,
            "short_comments": brevity - _USUAL_BREVITY,
        }
        return {name: np.full(len(brevities), max(by, 0)) for name, by in shortfalls.items()}

    def agreement(self, vectors: np.ndarray, to_article: np.ndarray) -> Features:
        """How each comment's unit vector fits the discussion.

        Peers count by their own likeness to the article, and copies not at all. These are all
        means, because a maximum would rise with the length of the thread.
        """
        to_peers = vectors @ vectors[self.peers].T
        to_article = np.maximum(to_article, 0)
        standing = to_article[self.peers] * (to_peers < _COPY)

        def mean(power: int) -> np.ndarray:
            total = (np.maximum(to_peers, 0) ** power * standing).sum(axis=1)
            total += _ARTICLE_WEIGHT * (_ARTICLE_DISCOUNT * to_article) ** power
            return (total / (standing.sum(axis=1) + _ARTICLE_WEIGHT)) ** (1 / power)

        with_peers = mean(1)
        usual = (with_peers[self.peers].sum() + 0.7) / (len(self.peers) + 3)
        return {
            "with_article": to_article,
            "with_peers": with_peers,
            "log_with_peers": np.log(with_peers + 0.05),
            "with_nearest_peers": mean(3),
            "usual_with_peers": np.full(len(vectors), usual),
            "with_parent": (vectors * vectors[self.parents]).sum(axis=1) * self.has_parent,
            "parent_with_article": self.of_parent(to_article),
        }

    def attention(self, candidates: np.ndarray, measured: Features) -> Features:
        """How far the peers and the parent lean to each comment's candidate sentences."""
        affinities = measured["affinity"]
        leanings = np.exp(2 * (affinities - affinities.max(axis=1, keepdims=True)))
        leanings /= leanings.sum(axis=1, keepdims=True)
        from_parent = _at_candidates(candidates, self.parents, leanings)
        return {
            "popularity": self._from_peers(candidates, leanings),
            "quoted_by_peers": self._from_peers(candidates, measured["quoted_share"]),
            "parent_leaning": from_parent * self.has_parent[:, None],
        }

    def _from_peers(self, candidates: np.ndarray, values: np.ndarray) -> np.ndarray:
        totals = np.zeros(candidates.max() + 1)
        np.add.at(totals, candidates[self.peers], values[self.peers])
        own = self._own_peers
        from_own = _at_candidates(candidates, own, values) * (own != _NO_PEER)[:, None]
        others = totals[candidates] - from_own
        return np.sqrt(np.maximum(others, 0) / (len(self.peers) + 3))


def _at_candidates(candidates: np.ndarray, others: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each comment, the values that one other comment has for its candidate sentences."""
    same = candidates[:, :, None] == candidates[others][:, None, :]
    return np.einsum("cab,cb->ca", same, values[others])
