"""The distilled neural topic model of Hoyle, Goel and Resnik (2020)."""

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor, nn

from models_core.text.vocabulary import Documents
from models_core.themes.model import Fit
from models_core.themes.neural.teacher import TEMPERATURE, log_frequencies, soft_counts
from models_core.themes.neural.training import Inference, NeuralTopicModel, cross_entropy, train
from models_core.themes.texts import Texts

_TEACHER_WEIGHT = 0.75  # the paper's λ
_LEARNING_RATE = 0.005


class _Student(nn.Module):
    """SCHOLAR without covariates: topics are deviations from each word's log frequency."""

    def __init__(self, background: Tensor, topics: int) -> None:
        super().__init__()
        self.background = background
        self.inference = Inference(len(background), topics)
        self.deviations = nn.Linear(topics, len(background), bias=False)
        self.normalise = nn.BatchNorm1d(len(background), affine=False)

    def loss(self, counts: csr_array, taught: csr_array, done: float) -> Tensor:
        shares, divergence = self.inference(counts)
        logits = self.deviations(shares)
        # As in SCHOLAR, a batch norm that gives rare words a voice fades out during training.
        plain = min(1.0, done / 0.75)
        if plain < 1:
            logits = self.normalise(logits).lerp(logits, plain)
        logits = logits + self.background
        from_teacher = TEMPERATURE**2 * cross_entropy(logits / TEMPERATURE, taught)
        from_text = cross_entropy(logits, counts)
        total = _TEACHER_WEIGHT * from_teacher + (1 - _TEACHER_WEIGHT) * from_text
        return (total + divergence.sum()) / len(shares)


class Distilled(NeuralTopicModel):
    """Learns to reconstruct both a text's words and those that a teacher expects of it.

    Fitting needs sentence vectors; `transform` reads the words alone. The teacher's output is
    kept with the `Texts`, so further values of K do not train it again.
    """

    def _fit(self, documents: Documents, texts: Texts) -> Fit:
        counts = documents.counts(len(self.vocabulary_))
        taught = self._taught(counts, texts)
        with self._seeded():
            student = self._student = _Student(log_frequencies(counts), self.k)

            def loss(rows: np.ndarray, done: float) -> Tensor:
                return student.loss(counts[rows], taught[rows], done)

            train(student, loss, counts, self.sweeps, _LEARNING_RATE, self._progress)
        deviations = student.deviations.weight.detach()
        # What every topic adds to a word is only a correction of its background frequency.
        weights = (deviations - deviations.mean(dim=1, keepdim=True)).softmax(dim=0).numpy().T
        return Fit(self._transform(documents, texts), weights)

    def _taught(self, counts: csr_array, texts: Texts) -> csr_array:
        if texts.vectors is None:
            raise ValueError("The distilled model needs the text encoder, which reads English.")
        key = ("teacher", len(self.vocabulary_), self.seed)
        if key not in texts.shared:
            with self._seeded():
                texts.shared[key] = soft_counts(counts, texts.vectors, self._progress)
        return texts.shared[key]

    def _inference(self) -> Inference:
        return self._student.inference
