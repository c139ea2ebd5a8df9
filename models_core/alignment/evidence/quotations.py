"""Runs of words that a comment takes from the article."""

import re
from collections.abc import Sequence

import numpy as np

from models_core.alignment.evidence.passage import Findings, Index, Passage, plain
from models_core.text.frequency import general_idf
from models_core.text.tokens import ngrams, words

_RUN_WORDS = 5
# Unmarked, five shared words are often just a name or a set phrase. Eight are not.
_CERTAIN_RUNS = 4
_CERTAIN_SHARE = 0.8
# Some sources lose paragraph breaks, which leaves "quoted.Reply" as the only sign of the end.
_MARKED = re.compile(
    r">[^\n]*?(?:[a-z][.?!](?=[A-Z])|$)|[\"“„«»][^\"“”„«»\n]{6,600}[\"”“»«]", re.MULTILINE
)

Run = tuple[str, ...]


def runs(text: Sequence[str], length: int) -> list[Run]:
    """The distinct runs of `length` words, in order."""
    return list(dict.fromkeys(ngrams(text, length)))


class QuotationEvidence:
    """Words that the headline or the parent comment also has are no quotation of a sentence."""

    def __init__(self, title: Passage, sentences: Sequence[Passage], language: str) -> None:
        self.language = language
        self.title_runs = {*runs(title.words, 2), *runs(title.words, _RUN_WORDS)}
        self.pairs = Index([runs(sentence.words, 2) for sentence in sentences])
        self.long_runs = Index([runs(sentence.words, _RUN_WORDS) for sentence in sentences])
        self.lengths = np.array([len(sentence.words) for sentence in sentences])

    def compare(self, comment: Passage, parent: Passage | None) -> Findings:
        marked_words = plain(words(" ".join(_MARKED.findall(comment.text))))
        taken = self._from_article(comment.words, _RUN_WORDS)
        marked_pairs = self._from_article(marked_words, 2)
        if parent and (repeated := set(runs(parent.words, _RUN_WORDS)) if taken else None):
            copied_pairs = {pair for run in taken if run in repeated for pair in runs(run, 2)}
            taken = [run for run in taken if run not in repeated]
            marked_pairs = [pair for pair in marked_pairs if pair not in copied_pairs]
        quoted = self.long_runs.holding(taken).sum(axis=0)
        quoted_share = quoted / np.maximum(self.lengths - _RUN_WORDS + 1, 2)
        marked = self.pairs.holding(marked_pairs).sum(axis=0)
        marked_share = marked / np.maximum(self.lengths - 1, 3)
        certain = (
            (quoted >= _CERTAIN_RUNS)
            | (np.maximum(quoted_share, marked_share) >= _CERTAIN_SHARE)
            | ((quoted > 0) & (marked >= _RUN_WORDS - 1))
        )

        pairs = self._from_article(comment.words, 2)
        held = self.pairs.holding(pairs)
        strengths = np.array([min(general_idf(w, self.language) for w in pair) for pair in pairs])
        by_sentence = {
            "is_quoted": certain,
            "quoted_words": np.log1p(quoted),
            "quoted_share": quoted_share,
            "marked_share": marked_share,
            "phrase_votes": np.log1p((1 + strengths) / held.sum(axis=1) @ held),
            "phrase_share": held.sum(axis=0) / np.maximum(self.lengths, _RUN_WORDS),
        }
        overall = {
            "quotes_article": float(certain.any()),
            "most_marked": marked_share.max(),
            "has_marked_text": float(bool(marked_words)),
            "article_phrases": np.log1p(strengths.sum()),
        }
        return Findings(by_sentence, overall)

    def _from_article(self, text: Sequence[str], length: int) -> list[Run]:
        index = self.pairs if length == 2 else self.long_runs
        return [run for run in runs(text, length) if run in index and run not in self.title_runs]
