"""What SCTM, or Corr-LDA, makes of a thread."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment.background import Background, thread_words
from models_core.alignment.evidence.passage import Findings, Passage
from models_core.text.tokens import terms

_SWEEPS = 40
# The sampler's tables grow with comments times sentences, so a long thread goes in by parts.
_COMMENTS_AT_ONCE = 200


class TopicEvidence:
    def __init__(
        self, background: Background, sentences: Sequence[Passage], comments: Sequence[Passage]
    ) -> None:
        self.sentence_count = len(sentences)
        self.parts = []
        if model := background.topic_model:
            article, said = (
                [terms(text.text, background.language) for text in texts]
                for texts in (sentences, comments)
            )
            threads = [
                thread_words(background.vocabulary, article, said[at : at + _COMMENTS_AT_ONCE])
                for at in range(0, len(said), _COMMENTS_AT_ONCE)
            ]
            self.parts = list(model.transform(threads, sweeps=_SWEEPS))

    def compare(self, comment: int) -> Findings:
        selected = products = cosines = np.zeros(self.sentence_count)
        irrelevant = with_article = 0.0
        if self.parts:
            part, row = divmod(comment, _COMMENTS_AT_ONCE)
            posterior = self.parts[part]
            topics, sentences = posterior.comment_topics[row], posterior.sentence_topics
            length = np.linalg.norm(topics) + 1e-6
            selected = posterior.selectors[row]
            products = sentences @ topics
            cosines = products / length / (np.linalg.norm(sentences, axis=1) + 1e-6)
            irrelevant = posterior.irrelevant_share[row]
            article = posterior.article_topics
            with_article = article @ topics / length / (np.linalg.norm(article) + 1e-6)
        by_sentence = {"selector": selected, "topic_product": products, "topic_cosine": cosines}
        overall = {
            "irrelevant_share": irrelevant,
            "selected_share": selected.mean(),
            "article_topic_cosine": with_article,
            "best_topic_cosine": cosines.max(),
        }
        return Findings(by_sentence, overall)
