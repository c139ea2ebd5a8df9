"""Features from the rest of the thread: a comment's parent, and a sample of others (its peers)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from models_core.alignment.features import Features
from models_core.alignment.thread import Comment
from models_core.alignment.tokenized import Tokenized

NO_PARENT = -1

# A comment is compared with a fixed number of others, which keeps the time linear.
PEERS = 200
_NO_PEER = -1
_COPY_COSINE = 0.9
# The article counts as about two peers, and so stands in where there are few.
_ARTICLE_WEIGHT, _ARTICLE_DISCOUNT = 0.6, 0.8
# Most training threads have more sentences and peers than this.
_USUAL_SENTENCES, _USUAL_PEERS = 15, 12
# A peer counts as similar from about this cosine. Below it, nobody's opinion is taken.
_SIMILAR_COSINE, _SIMILARITY_SHARPNESS = 0.3, 15
_FEW_PEERS, _FEW_FOR_STANDARD = 8, 3
_LEAST_SPREAD = 0.02


class Replies(NamedTuple):
    parents: np.ndarray  # int (comments,), NO_PARENT where the thread lacks one
    depths: np.ndarray  # int (comments,), 0 at the top; a reply to an absent comment has 1


def reply_tree(comments: Sequence[Comment]) -> Replies:
    """The comments as a forest: a parent that is absent, or closes a circle, is dropped."""
    count = len(comments)
    parents = [
        c.parent if c.parent is not None and 0 <= c.parent < count else NO_PARENT for c in comments
    ]
    depths: dict[int, int] = {}
    for start in range(count):
        path: dict[int, None] = {}
        at = start
        while at != NO_PARENT and at not in depths:
            path[at] = None
            if parents[at] in path:
                parents[at] = NO_PARENT
            at = parents[at]
        for step in reversed(path):
            if parents[step] != NO_PARENT:
                depths[step] = depths[parents[step]] + 1
            else:
                depths[step] = int(comments[step].is_reply or comments[step].parent is not None)
    return Replies(np.array(parents, int), np.array([depths[n] for n in range(count)], int))


def choose_peers(
    depths: np.ndarray, comment_at: Callable[[int], Tokenized], article: Sequence[Tokenized]
) -> list[int]:
    """Distinct comments; first those that use the article's terms, by depth.

    It reads no more comments than it must.
    """
    subject = {term for text in article for term in text.terms}
    sharing: dict[tuple[str, ...], int] = {}
    apart: dict[tuple[str, ...], int] = {}
    for number in np.argsort(depths, kind="stable").tolist():
        terms = tuple(comment_at(number).terms)
        (apart if subject.isdisjoint(terms) else sharing).setdefault(terms, number)
        if len(sharing) == PEERS:
            break
    return [*sharing.values(), *apart.values()][:PEERS]


class Context:
    def __init__(
        self, replies: Replies, comments: Sequence[Tokenized], article: Sequence[Tokenized]
    ) -> None:
        self.parents, self.depths = replies
        self.has_parent = self.parents != NO_PARENT
        self.peers = np.array(choose_peers(self.depths, comments.__getitem__, article))
        distinct = {tuple(comments[number].terms): number for number in self.peers.tolist()}
        # The peer that each comment is, or is a copy of.
        self._own_peers = np.array([distinct.get(tuple(c.terms), _NO_PEER) for c in comments])
        # How much each peer's word counts for each comment. A row adds up to less than one.
        self._similar = np.zeros((len(comments), len(self.peers)), np.float32)

    def find_similar(self, cosines: np.ndarray) -> Features:
        """Call it first, with each comment's cosine to each peer. Copies are not similar."""
        is_other = (cosines < _COPY_COSINE) & (self._own_peers[:, None] != range(len(self.peers)))
        weights = np.exp(_SIMILARITY_SHARPNESS * (cosines - _SIMILAR_COSINE)) * is_other
        total = weights.sum(axis=1)
        self._similar = weights / (total[:, None] + 1)
        return {"has_similar": total / (total + 1), "is_reply": self.depths > 0}

    def around(self, features: Features) -> Features:
        """Each feature as it is for the parent, for similar comments and for the whole thread.

        All but the last are relative to the thread, so they carry over to other kinds of thread.
        """
        found = {}
        for name, values in features.items():
            mean = values[self.peers].mean()
            relative = (values - mean) * len(self.peers) / (len(self.peers) + _FEW_PEERS)
            found[f"relative_{name}"] = relative
            found[f"parent_{name}"] = self._of_parent(relative)
            found[f"similar_{name}"] = self._similar @ relative[self.peers]
        return found

    def standardised(self, features: Features) -> Features:
        """Standard scores among the peers, drawn towards zero where those are few."""
        trust = len(self.peers) / (len(self.peers) + _FEW_FOR_STANDARD)
        found = {}
        for name, values in features.items():
            usual = values[self.peers]
            spread = usual.std() + _LEAST_SPREAD
            found[f"standard_{name}"] = (values - usual.mean()) * (trust / spread)
        return found

    def _of_parent(self, values: np.ndarray) -> np.ndarray:
        """The parent's value, and zero for a comment without one."""
        return np.where(self.has_parent, values[self.parents], 0)

    def scarcity(self, sentence_count: int) -> Features:
        """How far the thread falls short of the usual training thread, and the article's size."""
        sizes = {
            "short_article": max(sentence_count**-0.5 - _USUAL_SENTENCES**-0.5, 0),
            "few_comments": max(len(self.peers) ** -0.5 - _USUAL_PEERS**-0.5, 0),
            "article_length": np.log(np.clip(sentence_count, 5, 150)),
        }
        return {name: np.full(len(self.parents), size) for name, size in sizes.items()}

    def agreement(self, vectors: np.ndarray, to_article: np.ndarray) -> Features:
        """Mean similarities of each comment's unit vector to the article, peers and parent.

        Peers are weighted by their own similarity to the article, and copies are left out. A
        maximum, unlike a mean, would rise with the length of the thread.
        """
        to_peers = vectors @ vectors[self.peers].T
        to_article = np.maximum(to_article, 0)
        peer_weights = to_article[self.peers] * (to_peers < _COPY_COSINE)

        def mean(power: int) -> np.ndarray:
            total = (np.maximum(to_peers, 0) ** power * peer_weights).sum(axis=1)
            total += _ARTICLE_WEIGHT * (_ARTICLE_DISCOUNT * to_article) ** power
            return (total / (peer_weights.sum(axis=1) + _ARTICLE_WEIGHT)) ** (1 / power)

        with_peers = mean(1)
        overall = (with_peers[self.peers].sum() + 0.7) / (len(self.peers) + 3)
        return {
            "with_article": to_article,
            "with_peers": with_peers,
            "log_with_peers": np.log(with_peers + 0.05),
            "with_nearest_peers": mean(3),
            "mean_with_peers": np.full(len(vectors), overall),
            "with_parent": (vectors * vectors[self.parents]).sum(axis=1) * self.has_parent,
            "parent_with_article": self._of_parent(to_article),
        }

    def attention(self, candidates: np.ndarray, pairs: Features) -> Features:
        """The softmax weight that others put on each comment's candidates."""
        scores = pairs["shortlist_score"]
        attention = np.exp(2 * (scores - scores.max(axis=1, keepdims=True)))
        attention /= attention.sum(axis=1, keepdims=True)
        return self.votes(candidates, attention, "attention") | {
            "quoted_by_peers": self._from_peers(candidates, pairs["quoted_share"])
        }

    def votes(self, candidates: np.ndarray, values: np.ndarray, name: str) -> Features:
        """What all peers, the similar ones and the parent give to each comment's candidates."""
        by_peer = np.zeros((len(self.peers), candidates.max() + 1), np.float32)
        np.put_along_axis(by_peer, candidates[self.peers], values[self.peers], axis=1)
        from_parent = _at_candidates(candidates, self.parents, values)
        return {
            f"peer_{name}": self._from_peers(candidates, values),
            f"similar_{name}": np.sqrt(np.take_along_axis(self._similar @ by_peer, candidates, 1)),
            f"parent_{name}": from_parent * self.has_parent[:, None],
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
