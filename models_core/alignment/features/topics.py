"""Features from the posterior of SCTM or Corr-LDA."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment.background import Background, term_lists, thread_words
from models_core.alignment.features import CommentFeatures
from models_core.alignment.tokenized import Tokenized

_SWEEPS = 40
# Thousands of comments would outweigh the article's own words, so a long thread goes in by parts.
COMMENTS_AT_ONCE = 100


class TopicFeatures:
    def __init__(
        self,
        background: Background,
        sentences: Sequence[Tokenized],
        comments: Sequence[Tokenized],
    ) -> None:
        self.parts = []
        if model := background.topic_model:
            article, comment_terms = (
                term_lists((text.text for text in texts), background.language)
                for texts in (sentences, comments)
            )
            # Copies are sampled once, or sampling noise would tell them apart.
            rows: dict[tuple[str, ...], int] = {}
            self.rows = [rows.setdefault(tuple(terms), len(rows)) for terms in comment_terms]
            comment_terms = list(map(list, rows))
            threads = [
                thread_words(
                    background.vocabulary, article, comment_terms[at : at + COMMENTS_AT_ONCE]
                )
                for at in range(0, len(comment_terms), COMMENTS_AT_ONCE)
            ]
            self.parts = list(model.transform(threads, sweeps=_SWEEPS))

    def compare(self, comment: int) -> CommentFeatures:
        """Nothing, if the background has no topics."""
        if not self.parts:
            return CommentFeatures({}, {})
        part, row = divmod(self.rows[comment], COMMENTS_AT_ONCE)
        posterior = self.parts[part]
        topics, selected = posterior.comment_topics[row], posterior.selectors[row]
        products = posterior.sentence_topics @ topics
        cosines = _cosines(posterior.sentence_topics, topics)
        by_sentence = {"selector": selected, "topic_product": products, "topic_cosine": cosines}
        overall = {
            "irrelevant_share": posterior.irrelevant_share[row],
            "selected_share": selected.mean(),
            "article_topic_cosine": _cosines(posterior.article_topics[None], topics)[0],
            "best_topic_cosine": cosines.max(),
        }
        return CommentFeatures(by_sentence, overall)


def _cosines(rows: np.ndarray, topics: np.ndarray) -> np.ndarray:
    return rows @ topics / (np.linalg.norm(rows, axis=1) * np.linalg.norm(topics) + 1e-9)
