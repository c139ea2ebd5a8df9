"""The embedded topic model of Dieng, Ruiz and Blei (2020), on fixed skip-gram vectors."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from models_core.text.vocabulary import Documents
from models_core.themes.model import Fit
from models_core.themes.neural.training import Inference, NeuralTopicModel, entries, train
from models_core.themes.skipgram import skip_gram_vectors
from models_core.themes.texts import Texts

_DIMENSIONS = 300
_SKIP_GRAM_PASSES = 20
_LEARNING_RATE = 0.005


class _Network(nn.Module):
    def __init__(self, word_vectors: np.ndarray, topics: int) -> None:
        super().__init__()
        self.word_vectors = torch.from_numpy(word_vectors)
        self.topic_vectors = nn.Linear(_DIMENSIONS, topics, bias=False)
        self.inference = Inference(len(word_vectors), topics)

    def word_probabilities(self) -> Tensor:
        """(words, topics)"""
        return self.topic_vectors(self.word_vectors).softmax(dim=0)

    def loss(self, counts: csr_array, divergence_weight: float) -> Tensor:
        shares, divergence = self.inference(counts)
        rows, words, values = entries(counts)
        likelihoods = (shares[rows] * self.word_probabilities()[words]).sum(dim=1)
        fit = values @ (likelihoods + 1e-10).log()
        return (divergence_weight * divergence.sum() - fit) / len(shares)


class ETM(NeuralTopicModel):
    """A topic is a point among the word vectors, and favours the words that are near it."""

    def _fit(self, documents: Documents, texts: Texts) -> Fit:
        counts = documents.counts(len(self.vocabulary_))
        vectors = skip_gram_vectors(
            texts, self.vocabulary_, _DIMENSIONS, _SKIP_GRAM_PASSES, self.seed
        )
        with self._seeded():
            network = self._network = _Network(vectors, self.k)

            def loss(rows: np.ndarray, done: float) -> Tensor:
                # A few words cannot outweigh the prior at first, and the topics would all be alike.
                return network.loss(counts[rows], divergence_weight=done)

            train(network, loss, counts, self.sweeps, _LEARNING_RATE, self._progress)
        weights = network.word_probabilities().detach().numpy().T
        return Fit(self._transform(documents, texts), weights)

    def _inference(self) -> Inference:
        return self._network.inference
