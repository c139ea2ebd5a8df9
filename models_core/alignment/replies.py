"""Who answers whom."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_core.alignment.thread import Comment

NO_PARENT = -1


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
