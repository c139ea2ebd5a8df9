"""Runs of words that a comment takes from the article."""

import re
from collections.abc import Sequence

import numpy as np

from models_core.alignment.evidence.passage import Findings, Index, Passage, plain
from models_core.alignment.rarity import rarity
from models_core.text.tokens import words

QUOTATION_WORDS = 5
# Some sources lose paragraph breaks, which leaves "quoted.Reply" as the only sign of the end.
_MARKED = re.compile(
    r">[^\n]*?(?:[a-z][.?!](?=[A-Z])|$)|[\"“„«»][^\"“”„«»\n]{6,600}[\"”“»«]", re.MULTILINE
)

Run = tuple[str, ...]


def runs(text: Sequence[str], length: int) -> list[Run]:
    """The distinct runs of `length` words, in order."""
    return list(dict.fromkeys(zip(*(text[start:] for start in range(length)), strict=False)))


class QuotationEvidence:
    def __init__(self, title: Passage, sentences: Sequence[Passage], language: str) -> None:
        self.language = language
        self.title_runs = {*runs(title.words, 2), *runs(title.words, QUOTATION_WORDS)}
        self.pairs = Index([runs(sentence.words, 2) for sentence in sentences])
        self.long_runs = Index([runs(sentence.words, QUOTATION_WORDS) for sentence in sentences])
        self.lengths = np.array([len(sentence.words) for sentence in sentences], np.float32)

    def compare(self, comment: Passage, parent: Passage | None) -> Findings:
        long_runs = runs(comment.words, QUOTATION_WORDS)
        parent_runs = set(runs(parent.words, QUOTATION_WORDS)) if parent else set()
        taken = [run for run in long_runs if run in self.long_runs and run not in self.title_runs]
        quoted = self.long_runs.holding([r for r in taken if r not in parent_runs]).sum(axis=0)
        repeated = self.long_runs.holding([r for r in taken if r in parent_runs]).sum(axis=0)

        pairs = self._article_pairs(comment.words)
        held = self.pairs.holding(pairs)
        strengths = np.array([min(rarity(word, self.language) for word in pair) for pair in pairs])
        marked_words = plain(words(" ".join(_MARKED.findall(comment.text))))
        marked = self.pairs.holding(self._article_pairs(marked_words)).sum(axis=0)

        by_sentence = {
            "quoted_words": np.log1p(quoted),
            "quoted_share": quoted / np.maximum(self.lengths - QUOTATION_WORDS + 1, 2),
            "quoted_by_parent_too": np.log1p(repeated),
            "marked_quotation": np.log1p(marked),
            "marked_share": marked / np.maximum(self.lengths - 1, 2),
            "phrase_votes": np.log1p((1 + strengths) / held.sum(axis=1) @ held),
            "phrase_share": held.sum(axis=0) / np.maximum(self.lengths, 5),
        }
        overall = {
            "quotes_article": float(quoted.max() >= 2),
            "quotes_parent": float(not parent_runs.isdisjoint(long_runs)),
            "quotes_title": float(not self.title_runs.isdisjoint(long_runs)),
            "has_marked_text": float(bool(marked_words)),
            "article_phrases": np.log1p(strengths.sum()),
        }
        return Findings(by_sentence, overall)

    def _article_pairs(self, text: Sequence[str]) -> list[Run]:
        return [run for run in runs(text, 2) if run in self.pairs and run not in self.title_runs]
