"""A thread as a topic model sees it: the topic of each sentence and comment."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from models_core.alignment.background import Background, term_lists, thread_words
from models_core.alignment.features.topics import COMMENTS_AT_ONCE
from models_core.alignment.subjects import spellings_in
from models_core.alignment.thread import Subject, Thread

_MOST_TOPICS = 6
_WORDS_SHOWN = 4


class TopicView(NamedTuple):
    topics: list[Subject]
    """Those that lead in most sentences, named by the article's words and never a comment's."""
    irrelevant_shares: np.ndarray
    """Of each comment's words, the share that the irrelevant topic explains."""
    irrelevant_share: float
    """The same of all the comments' words."""


def topic_view(thread: Thread, background: Background) -> TopicView:
    """The thread must have comments, and the background topics."""
    model, language = background.topic_model, background.language
    assert model is not None
    article = term_lists(thread.sentences, language)
    comments = term_lists((comment.text for comment in thread.comments), language)
    parts = [
        thread_words(background.vocabulary, article, comments[at : at + COMMENTS_AT_ONCE])
        for at in range(0, len(comments), COMMENTS_AT_ONCE)
    ]
    posteriors = list(model.transform(parts))
    of_sentences = np.mean([each.sentence_topics for each in posteriors], axis=0)
    of_comments = np.concatenate([each.comment_topics for each in posteriors])
    shares = np.concatenate([each.irrelevant_share for each in posteriors])
    lengths = np.array([len(comment) for part in parts for comment in part.comments])

    # A text without a known word has no topic.
    sentence_topics, comment_topics = (
        np.where(table.any(axis=1), table.argmax(axis=1), -1)
        for table in (of_sentences, of_comments)
    )
    spellings = spellings_in(thread.sentences, language)
    index, topics = background.vocabulary.index, []
    for topic, _ in Counter(sentence_topics[sentence_topics >= 0]).most_common(_MOST_TOPICS):
        sentences = np.flatnonzero(sentence_topics == topic).tolist()
        known = Counter(t for at in sentences for t in article[at] if t in index and t in spellings)
        likelihoods = model.word_probabilities_[topic]
        best = sorted(known, key=lambda t: -known[t] * likelihoods[index[t]])[:_WORDS_SHOWN]
        members = np.flatnonzero(comment_topics == topic).tolist()
        topics.append(Subject(tuple(spellings[t] for t in best), tuple(sentences), tuple(members)))
    return TopicView(topics, shares, float(shares @ lengths / max(lengths.sum(), 1)))
