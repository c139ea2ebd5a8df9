"""Terms that a comment shares with each sentence, and with the other comments."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment.background import Background
from models_core.alignment.evidence.passage import Findings, Index, Passage
from models_core.text.tokens import stem

_STEM_LETTERS = 5
_OPENING_TERMS = 8
# SCTM's copy route: a comment's term comes from the corpus, the article or one sentence.
_FROM_ARTICLE, _FROM_SENTENCE = 0.2, 0.05
_FROM_THREAD = 0.3
_COPY = 0.8
# At this cosine, 53 of 56 model-labelled comments answer the sentence; at 0.5, 74 of 89.
_RESTATED_COSINE, _RESTATED_TERMS = 0.6, 3


class WordEvidence:
    def __init__(
        self,
        background: Background,
        title: Passage,
        sentences: Sequence[Passage],
        peers: Sequence[Passage],
    ) -> None:
        self.background = background
        self.title = title
        self.sentences = Index([sentence.terms for sentence in sentences])
        self.stems = Index([{stem(term, _STEM_LETTERS) for term in s.terms} for s in sentences])
        self.lengths = np.array([len(sentence.terms) for sentence in sentences])
        self.norms = np.array([sentence.norm() for sentence in sentences])
        self.article_length = self.lengths.sum() + 3 * len(title.terms) + 20
        self.peers = Index([peer.terms for peer in peers])
        self.peer_lengths = np.array([len(peer.terms) for peer in peers])
        self.peer_norms = np.array([peer.norm() for peer in peers]) + 1e-6

    def compare(self, comment: Passage, parent: Passage | None) -> Findings:
        terms, rarities = list(comment.terms), comment.rarities
        norm, mass = comment.norm(), rarities.sum() + 10
        held = self.sentences.holding(terms)
        spread = held.sum(axis=1)
        in_title = np.array([term in self.title.terms for term in terms], bool)
        in_parent = np.array([parent is not None and term in parent.terms for term in terms], bool)

        # Copies do not count as others, so that a flood of spam cannot vouch for itself.
        peers_held = self.peers.holding(terms)
        others = rarities**2 @ peers_held <= _COPY * norm * self.peer_norms
        used_by_others = peers_held @ others
        in_corpus = np.array([self.background.share(term) for term in terms])
        in_article = (spread + 3 * in_title) / self.article_length
        in_discussion = used_by_others / (self.peer_lengths @ others + 100)
        in_thread = (in_article + in_discussion) / 2
        thread_gain = np.log(1 - _FROM_THREAD + _FROM_THREAD * in_thread / in_corpus).sum()
        without_sentence = (1 - _FROM_ARTICLE) * in_corpus + _FROM_ARTICLE * in_article
        copied = np.log1p(_FROM_SENTENCE * held / (self.lengths + 2) / without_sentence[:, None])

        # A term has one vote, so one that is all over the article points nowhere.
        votes = held * (rarities / np.maximum(spread, 1))[:, None]
        opening = np.exp(-np.arange(len(terms)) / _OPENING_TERMS)
        fresh = ~(in_title | in_parent) / (1 + 25 * used_by_others / (others.sum() + 10))
        stems_held = self.stems.holding([stem(term, _STEM_LETTERS) for term in terms])
        stem_spread = stems_held.sum(axis=1)
        introduced = rarities * (spread > 0) / np.sqrt(spread + 1)
        products = rarities**2 @ held
        cosines = products / (self.norms + 3) / (norm + 3)
        is_close = products >= _RESTATED_COSINE * self.norms * norm
        is_restated = is_close & (~(in_title | in_parent) @ held >= _RESTATED_TERMS)

        by_sentence = {
            "is_restated": is_restated,
            "word_cosine": cosines,
            "word_votes": np.log1p(votes.sum(axis=0)),
            "word_votes_opening": np.log1p(opening @ votes),
            "fresh_word_votes": np.log1p(fresh @ votes),
            "stem_votes": np.log1p(rarities / np.maximum(stem_spread, 1) @ stems_held),
            "first_mentions": np.log1p(np.bincount(held.argmax(axis=1), introduced, len(cosines))),
            "copy_route": np.log1p(copied.sum(axis=0)),
        }
        overall = {
            "words_in_article": rarities @ np.log1p(stem_spread) / mass,
            "words_in_title": np.log1p(rarities @ in_title),
            "words_in_parent": rarities @ in_parent / mass,
            "words_with_peers": np.sqrt(rarities @ used_by_others / mass / (others.sum() + 3)),
            "key_word": np.log1p((rarities * np.log1p(spread)).max(initial=0)),
            "best_word_cosine": cosines.max(),
            "thread_gain": np.arcsinh(thread_gain),
            "thread_gain_per_term": thread_gain / (len(terms) + 2),
        }
        return Findings(by_sentence, overall)
