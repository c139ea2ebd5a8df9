"""What the rest of the thread says about a comment."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment.evidence.passage import Index, Passage
from models_core.alignment.replies import NO_PARENT, Replies

# A comment is compared with a fixed number of others. That keeps the time linear, and keeps a
# long thread from offering a chance resemblance for anything.
_PEERS = 56
_COPY = 0.9
_ANCESTORS = 3
_PRIOR_COMMENTS = 3

Features = dict[str, np.ndarray]


class Context:
    def __init__(self, replies: Replies) -> None:
        self.parents, self.depths = replies
        self.has_parent = self.parents != NO_PARENT
        self.peers = np.argsort(self.depths, kind="stable")[:_PEERS]
        self.is_other = np.arange(len(self.parents))[:, None] != self.peers  # (comments, peers)

    def position(self) -> Features:
        return {
            "is_reply": self.depths > 0,
            "is_deep": self.depths > 1,
            "parent_is_absent": (self.depths > 0) & ~self.has_parent,
            "few_peers": 3 / (3 + self.is_other.sum(axis=1)),
        }

    def of_parent(self, values: np.ndarray) -> np.ndarray:
        """The parent's value, and zero for a comment without one."""
        return np.where(self.has_parent, values[self.parents], 0)

    def word_similarities(self, comments: Sequence[Passage]) -> np.ndarray:
        """The cosine of each comment's terms with each peer's: (comments, peers)."""
        index = Index([comments[peer].terms for peer in self.peers])
        shared = np.array([c.rarities() ** 2 @ index.holding(list(c.terms)) for c in comments])
        norms = np.array([np.linalg.norm(c.rarities()) for c in comments]) + 1e-6
        return shared / norms[:, None] / norms[self.peers]

    def agreement(
        self, kind: str, to_peers: np.ndarray, to_parent: np.ndarray, to_article: np.ndarray
    ) -> Features:
        """How a comment fits the discussion, by one kind of similarity.

        Peers count by their own likeness to the article, and copies not at all, so that a flood
        of spam cannot vouch for itself.
        """
        counted = self.is_other & (to_peers < _COPY)
        to_peers = to_peers * counted
        standing = np.maximum(to_article[self.peers], 0) * counted
        usual = standing.sum(axis=1) / np.maximum(counted.sum(axis=1), 1)
        vouched = np.sort(to_peers * standing, axis=1)
        upwards = self.of_parent(to_article)
        features = {
            "with_peers": (to_peers * standing).sum(axis=1) / (standing.sum(axis=1) + 0.05),
            "with_nearest_peers": np.sort(to_peers, axis=1)[:, -3:].mean(axis=1),
            "best_voucher": vouched[:, -1],
            "top_vouchers": vouched[:, -4:].mean(axis=1),
            "usual_in_thread": usual,
            "against_usual": to_article / (usual + 0.1),
            "with_parent": to_parent,
            "parent_with_article": upwards,
            "through_parent": to_parent * upwards,
            "grandparent_with_article": self.of_parent(upwards),
        }
        return {f"{kind}_{name}": values for name, values in features.items()}

    def attention(self, candidates: np.ndarray, affinities: np.ndarray) -> Features:
        """How much the peers, and the parent, lean to each comment's candidate sentences."""
        leanings = np.exp(2 * (affinities - affinities.max(axis=1, keepdims=True)))
        leanings /= leanings.sum(axis=1, keepdims=True)
        from_peers = np.bincount(
            candidates[self.peers].ravel(), leanings[self.peers].ravel(), candidates.max() + 1
        )
        others = from_peers[candidates] - leanings * ~self.is_other.all(axis=1, keepdims=True)
        same = candidates[:, :, None] == candidates[self.parents][:, None, :]
        from_parent = (same * leanings[self.parents][:, None, :]).sum(axis=2)
        return {
            "popularity": np.sqrt(others.clip(0) / (len(self.peers) + _PRIOR_COMMENTS)),
            "parent_leaning": from_parent * self.has_parent[:, None],
        }
