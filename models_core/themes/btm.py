"""The biterm topic model (Yan et al. 2013) and Feature BTM (Anggai et al. 2018)."""

from typing import ClassVar

import numpy as np

from models_core.biterms import document_topics, fit_biterms
from models_core.text.vocabulary import Documents
from models_core.themes.model import Fit, ThemeModel
from models_core.themes.texts import Texts

# Both papers' priors: alpha = 50 / K and beta = 0.01.
TOPIC_PRIOR_MASS = 50
WORD_PRIOR = 0.01


class BTM(ThemeModel):
    """Learns from the word pairs of the whole corpus, as a short text has too few to learn from."""

    default_sweeps = 200
    weighted: ClassVar[bool] = False

    def _fit(self, documents: Documents, texts: Texts) -> Fit:
        self._topics = fit_biterms(
            documents,
            len(self.vocabulary_),
            self.k,
            topic_prior=TOPIC_PRIOR_MASS / self.k,
            word_prior=WORD_PRIOR,
            weighted=self.weighted,
            sweeps=self.sweeps,
            seed=self.seed,
            workers=self.threads,
            progress=self._progress,
        )
        return Fit(self._transform(documents, texts), self._topics.word_probabilities.T)

    def _transform(self, documents: Documents, texts: Texts) -> np.ndarray:
        return document_topics(documents, self._topics)


class FeatureBTM(BTM):
    """BTM in which each pair counts by its TF-IDF weight, as docs/methods/btm.md reads it."""

    weighted = True
