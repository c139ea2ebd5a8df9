"""Fits the cue words and the directions among the encoder's vectors."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from models_core.alignment.features.cues import CUES, Cues, Projections, cue_weight, cue_words
from models_core.alignment.training.data import LABELS
from models_core.alignment.training.examples import Answers, TrainingExample

# A word of fewer articles would tell their subjects, not how a comment is written.
_LEAST_ARTICLES = 6
_COMMONEST_SHARE = 0.2  # Commoner words only measure length.
_WORDS_KEPT = 300
_INVERSE_PENALTY = {"spam": 30, "drift": 3, "placed": 1, "specific": 2}
_RIDGE = {"spam": 0.003, "drift": 0.003, "placed": 0.006, "specific": 0.006, "topical": 0.0003}
_STYLE_AXES = 6
_FOLDS = 5


def with_cues(examples: Sequence[TrainingExample]) -> tuple[Cues, list[TrainingExample]]:
    """The cues of all examples; and the examples, each with cues that never saw its article.

    Cues fit their own training comments far better than any others, and would be trusted too much.
    """
    known = Answers.of(examples)
    if missing := sorted({*LABELS, "stray", "spam"} - set(known.kinds)):
        raise ValueError(f"The answers have no comment of these kinds: {', '.join(missing)}.")
    if not known.is_placed.any():
        raise ValueError('The answers have no label with sentences under "near".')
    fitter = _Fitter([each for each in examples if not each.is_cut_down])
    folds = fitter.answers.articles % _FOLDS
    without = [fitter.fit(folds != fold) for fold in range(_FOLDS)]
    return fitter.fit(folds >= 0), [
        each._replace(features=without[each.article % _FOLDS].add_features(each.features))
        for each in examples
    ]


class _Fitter:
    """Reads the examples once, to fit on any part of them."""

    def __init__(self, examples: Sequence[TrainingExample]) -> None:
        self.answers = Answers.of(examples)
        said = [words for example in examples for words in cue_words(example.features)]
        by_article: dict[int, set[str]] = {}
        for article, words in zip(self.answers.articles.tolist(), said, strict=True):
            by_article.setdefault(article, set()).update(words)
        articles = Counter(word for words in by_article.values() for word in words)
        comments = Counter(word for words in said for word in words)
        most = _COMMONEST_SHARE * len(said)
        usable = {w for w, n in articles.items() if n >= _LEAST_ARTICLES and comments[w] < most}
        vectorizer = DictVectorizer()
        self.table = vectorizer.fit_transform(
            {"": 0} | dict.fromkeys((w for w in words if w in usable), cue_weight(len(words)))
            for words in said
        )
        self.words = vectorizer.feature_names_
        self.vectors = None
        if vectors := [
            each.features.vectors.comments for each in examples if each.features.vectors
        ]:
            self.vectors = np.concatenate(vectors)
            self.within = np.concatenate([each - each.mean(axis=0) for each in vectors])
            self.fits = np.concatenate([each.features.overall["with_peers"] for each in examples])

    def fit(self, rows: np.ndarray) -> Cues:
        """On the comments where `rows` is true."""
        targets = {}
        for cue in CUES:
            y, known = self.answers.target(cue)
            targets[cue] = y, known & rows
        words = {cue: self._words(cue, *target) for cue, target in targets.items()}
        if self.vectors is None:
            return Cues(words)
        real = rows & ~self.answers.of_kind("stray", "spam")
        within = self.within[real]
        style_axes = np.linalg.eigh(within.T @ within).eigenvectors[:, -_STYLE_AXES:].T
        directions = [
            _ridge(self.vectors[known], y[known], _RIDGE[cue])
            for cue, (y, known) in (targets | {"topical": (self.fits, real)}).items()
        ]
        centre = self.vectors[real].mean(axis=0)
        return Cues(words, Projections(centre, style_axes, np.array(directions, np.float32)))

    def _words(self, cue: str, y: np.ndarray, known: np.ndarray) -> dict[str, float]:
        if len(set(y[known])) < 2:
            return {}
        model = LogisticRegression(C=_INVERSE_PENALTY[cue], solver="newton-cg", tol=1e-6)
        table = self.table[known]
        weights = model.fit(table, y[known]).coef_[0]
        # Only words that speak for the cue, so that a text in another language is left neutral.
        kept = np.sort(np.argsort(-weights, kind="stable")[:_WORDS_KEPT])
        weights = model.fit(table[:, kept], y[known]).coef_[0]
        return {self.words[at]: float(w) for at, w in zip(kept, weights, strict=True) if w > 0}


def _ridge(vectors: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    centred = vectors - vectors.mean(axis=0)
    covariance = centred.T @ centred / len(y) + penalty * np.eye(vectors.shape[1])
    return np.linalg.solve(covariance, (y - y.mean()).astype(np.float32) @ centred / len(y))
