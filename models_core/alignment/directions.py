"""Directions in the encoder's space that were learned from many threads."""

from dataclasses import dataclass, replace

import numpy as np

from models_core.alignment.evidence.gather import Evidence
from models_core.text.tfidf import unit_rows

_MANNER_REMOVED = 0.6


@dataclass(frozen=True)
class Directions:
    centre: np.ndarray
    """The average comment: (dimensions,)."""
    manner: np.ndarray
    """The main ways in which comments on one article differ: (ways, dimensions), orthonormal."""
    topical: np.ndarray
    """Towards comments that can be told to belong to their thread, away from small talk."""
    promotional: np.ndarray
    """Towards spam."""
    quotable: np.ndarray
    """Towards sentences that readers choose to quote."""

    def describe(self, evidence: Evidence) -> Evidence:
        """The evidence, with the measurements that need these directions."""
        assert evidence.vectors
        title, sentences, comments = evidence.vectors
        subjects = self._subject(comments)
        article = _unit(_unit(self._subject(sentences).mean(axis=0)) + self._subject(title) / 2)
        agreement = evidence.context.agreement(subjects, subjects @ article)
        overall = {f"subject_{name}": values for name, values in agreement.items()}
        overall["topical"] = (comments - self.centre) @ self.topical
        overall["promotional"] = (comments - self.centre) @ self.promotional
        quotable = (sentences - sentences.mean(axis=0)) @ self.quotable
        return replace(
            evidence,
            by_candidate=evidence.by_candidate | {"quotable": quotable[evidence.candidates]},
            overall=evidence.overall | overall,
        )

    def _subject(self, vectors: np.ndarray) -> np.ndarray:
        centred = vectors - self.centre
        return _unit(centred - _MANNER_REMOVED * (centred @ self.manner.T) @ self.manner)


def _unit(vectors: np.ndarray) -> np.ndarray:
    # Imported late: the judges that have no directions must work without loading the encoder.

    return unit_rows(vectors)
