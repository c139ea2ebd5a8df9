"""Terms that a comment shares with each sentence."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment.evidence.passage import Findings, Index, Passage
from models_core.alignment.rarity import frequency

_STEM = 5
_OPENING_TERMS = 8
# SCTM's copy route: a comment's word comes from the language, the article or one sentence.
_FROM_ARTICLE, _FROM_SENTENCE = 0.2, 0.05
_TERMS_IN_RUNNING_TEXT = 0.5


class WordEvidence:
    def __init__(self, title: Passage, sentences: Sequence[Passage], language: str) -> None:
        self.title = title
        self.language = language
        self.index = Index([sentence.terms for sentence in sentences])
        self.stems = Index([{term[:_STEM] for term in sentence.terms} for sentence in sentences])
        self.lengths = np.array([len(sentence.terms) for sentence in sentences], np.float32)
        self.masses = np.array([sum(sentence.terms.values()) for sentence in sentences]) + 10
        self.norms = np.array([np.linalg.norm(s.rarities()) for s in sentences]) + 3
        self.article_length = self.lengths.sum() + 20

    def compare(self, comment: Passage, parent: Passage | None) -> Findings:
        terms, rarities = list(comment.terms), comment.rarities()
        held = self.index.holding(terms)
        stems_held = self.stems.holding([term[:_STEM] for term in terms])
        in_title = np.array([term in self.title.terms for term in terms], bool)
        in_parent = np.array([bool(parent and term in parent.terms) for term in terms], bool)
        is_number = np.array([term[0].isdigit() for term in terms], bool)
        opening = np.exp(-np.arange(len(terms)) / _OPENING_TERMS)

        # A term has one vote, so one that is all over the article points nowhere.
        spread = held.sum(axis=1)
        votes = held * (rarities / np.maximum(spread, 1))[:, None]
        stem_spread = stems_held.sum(axis=1)
        stem_votes = (rarities / np.maximum(stem_spread, 1)) @ stems_held

        in_language = np.array([frequency(term, self.language) for term in terms])
        in_language /= _TERMS_IN_RUNNING_TEXT
        without = (1 - _FROM_ARTICLE) * in_language + _FROM_ARTICLE * spread / self.article_length
        copied = np.log1p(_FROM_SENTENCE * held / (self.lengths + 2) / without[:, None])

        norm = np.linalg.norm(rarities) + 3
        mass = rarities.sum() + 10
        article_gain = np.log(without / in_language).sum()
        cosines = rarities**2 @ held / self.norms / norm
        by_sentence = {
            "word_cosine": cosines,
            "word_votes": np.log1p(votes.sum(axis=0)),
            "word_votes_opening": np.log1p(opening @ votes),
            "word_votes_beyond_title": np.log1p(~in_title @ votes),
            "word_votes_beyond_parent": np.log1p(~in_parent @ votes),
            "word_votes_share": votes.sum(axis=0) / mass,
            "stem_votes": np.log1p(stem_votes),
            "copy_route": np.log1p(copied.sum(axis=0)),
            "sentence_words_used": rarities @ held / self.masses,
            "shared_terms": np.log1p(held.sum(axis=0)),
            "shared_numbers": np.log1p(is_number @ votes),
        }
        overall = {
            "terms": np.log1p(len(terms)),
            "term_rarity": mass / (len(terms) + 3),
            "words_in_article": rarities @ (spread > 0) / mass,
            "stems_in_article": rarities @ np.log1p(stem_spread) / mass,
            "words_in_title": np.log1p(rarities @ in_title),
            "article_gain": np.arcsinh(article_gain),
            "article_gain_per_term": article_gain / (len(terms) + 2),
            "key_word": np.log1p((rarities * np.log1p(spread)).max(initial=0)),
            "best_word_cosine": cosines.max(),
            "words_in_parent": rarities @ in_parent / mass,
            "parent_word_mass": np.log1p(rarities @ in_parent),
        }
        return Findings(by_sentence, overall)
