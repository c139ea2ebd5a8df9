"""Features from the terms and n-grams that a comment shares with the article and other comments."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from models_core.alignment.background import Background
from models_core.alignment.features import CommentFeatures
from models_core.alignment.tokenized import InvertedIndex, Tokenized, normalized_words
from models_core.text.frequency import general_idf
from models_core.text.tokens import ngrams, stem, words

_stem = partial(stem, letters=5)
_OPENING_TERMS = 8
# The copy route is a mixture: a comment's term comes from the corpus, the article or one sentence.
_FROM_ARTICLE, _FROM_SENTENCE = 0.2, 0.05
_FROM_THREAD = 0.3
_COPY_COSINE = 0.8
# At this cosine, 53 of 56 model-labelled comments answer the sentence; at 0.5, 74 of 89.
_RESTATED_COSINE, _RESTATED_TERMS = 0.6, 3

_QUOTE_WORDS = 5
# Unmarked, five shared words are often just a name or a set phrase. Eight are not.
_CERTAIN_NGRAMS = 4
_CERTAIN_SHARE = 0.8
# Some sources lose paragraph breaks, which leaves "quoted.Reply" as the only sign of the end.
_MARKED = re.compile(
    r">[^\n]*?(?:[a-z][.?!](?=[A-Z])|$)|[\"“„«»][^\"“”„«»\n]{6,600}[\"”“»«]", re.MULTILINE
)

Ngram = tuple[str, ...]


class WordFeatures:
    def __init__(
        self,
        background: Background,
        title: Tokenized,
        sentences: Sequence[Tokenized],
        peers: Sequence[Tokenized],
    ) -> None:
        self.background = background
        self.title = title
        self.sentences = InvertedIndex([sentence.terms for sentence in sentences])
        self.stems = InvertedIndex([map(_stem, sentence.terms) for sentence in sentences])
        self.lengths = np.array([len(sentence.terms) for sentence in sentences])
        self.norms = np.array([sentence.norm() for sentence in sentences])
        self.article_length = self.lengths.sum() + 3 * len(title.terms) + 20
        self.peers = InvertedIndex([peer.terms for peer in peers])
        self.peer_lengths = np.array([len(peer.terms) for peer in peers])
        self.peer_norms = np.array([peer.norm() for peer in peers]) + 1e-6

    def compare(self, comment: Tokenized, parent: Tokenized | None) -> CommentFeatures:
        terms, idfs = list(comment.terms), comment.idfs
        norm, mass = comment.norm(), idfs.sum() + 10
        shared = self.sentences.incidence(terms)
        df = shared.sum(axis=1)  # document frequency among the sentences
        in_title = np.array([term in self.title.terms for term in terms], bool)
        in_parent = np.array([parent is not None and term in parent.terms for term in terms], bool)

        # Copies do not count as others, so that a flood of spam cannot vouch for itself.
        in_peers = self.peers.incidence(terms)
        to_peers = idfs**2 @ in_peers / (norm + 1e-6) / self.peer_norms
        others = to_peers <= _COPY_COSINE
        used_by_others = in_peers @ others
        in_corpus = np.array([self.background.share(term) for term in terms])
        in_article = (df + 3 * in_title) / self.article_length
        in_discussion = used_by_others / (self.peer_lengths @ others + 100)
        in_thread = (in_article + in_discussion) / 2
        # The log-likelihood ratio of the terms, with the thread mixed into the corpus and without.
        log_ratio = np.log(1 - _FROM_THREAD + _FROM_THREAD * in_thread / in_corpus).sum()
        without_sentence = (1 - _FROM_ARTICLE) * in_corpus + _FROM_ARTICLE * in_article
        copied = np.log1p(_FROM_SENTENCE * shared / (self.lengths + 2) / without_sentence[:, None])

        # A term has one vote, so one that is all over the article points nowhere.
        votes = shared * (idfs / np.maximum(df, 1))[:, None]
        opening = np.exp(-np.arange(len(terms)) / _OPENING_TERMS)
        novelty = ~(in_title | in_parent) / (1 + 25 * used_by_others / (others.sum() + 10))
        shared_stems = self.stems.incidence(list(map(_stem, terms)))
        stem_df = shared_stems.sum(axis=1)
        introduced = idfs * (df > 0) / np.sqrt(df + 1)
        first_mentions = np.bincount(shared.argmax(axis=1), introduced, len(self.lengths))
        products = idfs**2 @ shared
        cosines = products / (self.norms + 3) / (norm + 3)
        is_close = products >= _RESTATED_COSINE * self.norms * norm
        is_restated = is_close & (~(in_title | in_parent) @ shared >= _RESTATED_TERMS)

        by_sentence = {
            "is_restated": is_restated,
            "word_cosine": cosines,
            "word_votes": np.log1p(votes.sum(axis=0)),
            "word_votes_opening": np.log1p(opening @ votes),
            "novel_word_votes": np.log1p(novelty @ votes),
            "stem_votes": np.log1p(idfs / np.maximum(stem_df, 1) @ shared_stems),
            "first_mentions": np.log1p(first_mentions),
            "copy_route": np.log1p(copied.sum(axis=0)),
            "passage_votes": np.log1p(_with_adjacent(votes.sum(axis=0))),
            "word_share": votes.sum(axis=0) / mass,
            "discussed_word_votes": np.log1p(np.sqrt(used_by_others / (others.sum() + 10)) @ votes),
        }
        overall = {
            "words_in_article": idfs @ np.log1p(stem_df) / mass,
            "words_in_title": np.log1p(idfs @ in_title),
            "words_in_parent": idfs @ in_parent / mass,
            "words_with_peers": np.sqrt(idfs @ used_by_others / mass / (others.sum() + 3)),
            "top_shared_term": np.log1p((idfs * np.log1p(df)).max(initial=0)),
            "best_word_cosine": cosines.max(),
            "thread_log_ratio": np.arcsinh(log_ratio),
            "thread_log_ratio_per_term": log_ratio / (len(terms) + 2),
        }
        return CommentFeatures(by_sentence, overall, to_peers)


def _with_adjacent(values: np.ndarray) -> np.ndarray:
    return np.convolve(values, (1, 1, 1))[1:-1]


class QuotationFeatures:
    """Words that the headline or the parent comment also has are no quotation of a sentence."""

    def __init__(self, title: Tokenized, sentences: Sequence[Tokenized], language: str) -> None:
        self.language = language
        self.title_ngrams = {*ngrams(title.words, 2), *ngrams(title.words, _QUOTE_WORDS)}
        self.pairs = InvertedIndex([ngrams(sentence.words, 2) for sentence in sentences])
        self.long_ngrams = InvertedIndex([ngrams(each.words, _QUOTE_WORDS) for each in sentences])
        self.lengths = np.array([len(sentence.words) for sentence in sentences])

    def compare(self, comment: Tokenized, parent: Tokenized | None) -> CommentFeatures:
        marked_words = normalized_words(words(" ".join(_MARKED.findall(comment.text))))
        taken = self._from_article(comment.words, _QUOTE_WORDS)
        marked_pairs = self._from_article(marked_words, 2)
        if parent and taken:
            repeated = set(taken).intersection(ngrams(parent.words, _QUOTE_WORDS))
            copied_pairs = {pair for ngram in repeated for pair in ngrams(ngram, 2)}
            taken = [ngram for ngram in taken if ngram not in repeated]
            marked_pairs = [pair for pair in marked_pairs if pair not in copied_pairs]
        quoted = self.long_ngrams.incidence(taken).sum(axis=0)
        quoted_share = quoted / np.maximum(self.lengths - _QUOTE_WORDS + 1, 2)
        marked = self.pairs.incidence(marked_pairs).sum(axis=0)
        marked_share = marked / np.maximum(self.lengths - 1, 3)
        certain = (
            (quoted >= _CERTAIN_NGRAMS)
            | (np.maximum(quoted_share, marked_share) >= _CERTAIN_SHARE)
            | ((quoted > 0) & (marked >= _QUOTE_WORDS - 1))
        )

        pairs = self._from_article(comment.words, 2)
        shared = self.pairs.incidence(pairs)
        idfs = np.array([min(general_idf(word, self.language) for word in pair) for pair in pairs])
        by_sentence = {
            "is_quoted": certain,
            "quoted_words": np.log1p(quoted),
            "quoted_share": quoted_share,
            "marked_share": marked_share,
            "phrase_votes": np.log1p((1 + idfs) / shared.sum(axis=1) @ shared),
            "phrase_share": shared.sum(axis=0) / np.maximum(self.lengths, _QUOTE_WORDS),
        }
        overall = {
            "quotes_article": float(certain.any()),
            "max_marked_share": marked_share.max(),
            "has_marked_text": float(bool(marked_words)),
            "article_phrases": np.log1p(idfs.sum()),
        }
        return CommentFeatures(by_sentence, overall)

    def _from_article(self, text: Sequence[str], length: int) -> list[Ngram]:
        index = self.pairs if length == 2 else self.long_ngrams
        distinct = dict.fromkeys(ngrams(text, length))
        return [ngram for ngram in distinct if ngram in index and ngram not in self.title_ngrams]
