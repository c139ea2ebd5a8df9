"""Latent Dirichlet allocation (Blei, Ng and Jordan 2003), on the sampler that SCTM uses."""

import numpy as np

from models_core.sctm import lda as sampler
from models_core.text.vocabulary import Documents
from models_core.themes.model import Fit, ThemeModel
from models_core.themes.texts import Texts


class LDA(ThemeModel):
    default_sweeps = 500

    def _fit(self, documents: Documents, texts: Texts) -> Fit:
        model = sampler.LDA(self.k, sweeps=self.sweeps, seed=self.seed, workers=self.threads)
        self._model = model.fit(documents, len(self.vocabulary_), self._progress)
        return Fit(model.document_topics_, model.word_probabilities_)

    def _transform(self, documents: Documents, texts: Texts) -> np.ndarray:
        return self._model.transform(documents)
