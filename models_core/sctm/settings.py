"""The model's priors and the length of a run."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self


@dataclass(frozen=True)
class Settings:
    """The defaults are those of SCTM's authors; their symbols are in the comments."""

    n_topics: int = 100  # K
    n_vectors: int = 5  # J, the topic vectors of an article
    topic_prior: float = 0.01  # alpha
    word_prior: float = 1.0  # eta
    stick_prior: tuple[float, float] = (0.01, 0.1)  # tau, iota
    selection_rate: float = 0.2  # pi; at 1 every comment selects every sentence
    relevance_prior: tuple[float, float] | None = (10.0, 1.0)  # lambda; None: no irrelevant topic
    sparsity_prior: tuple[float, float] | None = (10.0, 10_000.0)  # a, b; None: dense topics
    sweeps: int = 500
    averaged_sweeps: int = 100  # the last ones, and never more than half

    def __post_init__(self) -> None:
        for name in ("n_topics", "n_vectors", "sweeps", "averaged_sweeps"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, not {getattr(self, name)}.")
        priors = [self.topic_prior, self.word_prior, *self.stick_prior]
        priors += [*(self.relevance_prior or ()), *(self.sparsity_prior or ())]
        if not all(0 < prior < math.inf for prior in priors):
            raise ValueError("Every prior must be a number above zero.")
        if not 0 < self.selection_rate <= 1:
            raise ValueError(f"selection_rate must be in (0, 1], not {self.selection_rate}.")

    @classmethod
    def corr_lda(cls, **changes: Any) -> Self:
        """One topic vector an article, and comments that answer all of it."""
        plain = cls(
            n_vectors=1,
            topic_prior=0.1,
            word_prior=0.01,
            selection_rate=1.0,
            relevance_prior=None,
            sparsity_prior=None,
        )
        return replace(plain, **changes)

    @classmethod
    def lda(cls, **changes: Any) -> Self:
        """Corr-LDA's settings: it is LDA when the threads have no comments."""
        return cls.corr_lda(**changes)

    @property
    def burn_in(self) -> int:
        """The sweeps before those that are averaged."""
        return max(self.sweeps - self.averaged_sweeps, self.sweeps // 2)
