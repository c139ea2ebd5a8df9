"""The comments' factor in the topic of an article word: the product over the comments that select
its sentence of ((m + 1) / m) ^ c. It is kept in logs, since on a long thread it overflows."""

import math

import numpy as np

from models_core.gibbs.compiled import inlined, step
from models_core.gibbs.words import WordTable
from models_core.sctm.kernels.spans import pair_of
from models_core.sctm.state import CommentCounts, Pull, Thread

# Up to this log, a gain can be multiplied by counts and still fit in float32.
STEEPEST_PLAIN_GAIN = 40.0


@inlined
def _add_comment(pull: Pull, counts: CommentCounts, comment: int, topic: int) -> None:
    """The loss is infinite for the last word of a topic that the comment needs, so it stays."""
    taken, offered, logs = counts.taken[comment, topic], counts.offered[comment, topic], counts.logs
    pull.log_gain[topic] += taken * (logs[np.uint32(offered + 1)] - logs[np.uint32(offered)])
    pull.log_loss[topic] += taken * (logs[np.uint32(offered)] - logs[np.uint32(offered - 1)])


@inlined
def release_pull(pull: Pull) -> None:
    for topic in range(len(pull.log_gain)):
        pull.log_gain[topic] = pull.log_loss[topic] = 0.0
        pull.gain[topic] = 1.0


@step
def gather_pull(
    pull: Pull, counts: CommentCounts, selected: np.ndarray, thread: Thread, sentence: int
) -> tuple[int, float]:
    """Set a released `pull` for a sentence. Returns how many select it, and the top log gain."""
    selecting = 0
    for comment in range(thread.comments):
        if selected[pair_of(thread, comment, sentence)]:
            pull.comments[selecting] = comment
            selecting += 1
            for entry in range(counts.taken_topic_counts[comment]):
                _add_comment(pull, counts, np.uint32(comment), counts.taken_topics[comment, entry])
    steepest = 0.0
    for topic in range(len(pull.log_gain)):
        if pull.log_gain[topic] > 0:
            pull.gain[topic] = math.exp(pull.log_gain[topic])
            steepest = max(steepest, pull.log_gain[topic])
    return selecting, steepest


@inlined
def change_offer(
    pull: Pull, counts: CommentCounts, selecting: int, topic: int, change: int
) -> float:
    """A word of the sentence joined (+1) or left (-1) `topic`. Returns the topic's new log gain."""
    pull.log_gain[topic] = pull.log_loss[topic] = 0.0
    for entry in range(selecting):
        comment = pull.comments[entry]
        counts.offered[comment, topic] += change
        if counts.taken[comment, topic]:
            _add_comment(pull, counts, comment, topic)
    pull.gain[topic] = math.exp(pull.log_gain[topic])
    return pull.log_gain[topic]


@step
def level_gains(pull: Pull, table: WordTable, word: int) -> float:
    """Divide the gains by the largest among the topics that may use `word`; return its log."""
    level = 0.0
    for topic in range(len(pull.log_gain)):
        if table.counts[word, topic] >= 0:
            level = max(level, pull.log_gain[topic])
    for topic in range(len(pull.log_gain)):
        pull.gain[topic] = math.exp(min(pull.log_gain[topic] - level, 0.0))
    return level
