"""The distilled model's teacher: which words a text might as well have used."""

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn

from models_core.themes.model import SweepProgress
from models_core.themes.neural.training import cross_entropy, train

TEMPERATURE = 2.0
_EPOCHS = 6
_LEARNING_RATE = 0.005
_WORDS_KEPT = 100
_TEXTS_AT_ONCE = 1000


def log_frequencies(counts: csr_array) -> Tensor:
    totals = torch.from_numpy(counts.sum(axis=0))
    return (totals / totals.sum()).log()


def soft_counts(counts: csr_array, vectors: np.ndarray, progress: SweepProgress) -> csr_array:
    """Trains a linear head on frozen sentence vectors to reconstruct the counts.

    Gives its softened likeliest words for each text, scaled to that text's length.
    """
    inputs = torch.from_numpy(vectors.astype(np.float32))
    inputs = (inputs - inputs.mean(dim=0)) * 4
    head = nn.Linear(inputs.shape[1], counts.shape[1])
    head.bias.data = log_frequencies(counts)

    def loss(rows: np.ndarray, done: float) -> Tensor:
        return cross_entropy(head(inputs[rows]), counts[rows]) / len(rows)

    train(head, loss, counts, _EPOCHS, _LEARNING_RATE, progress)
    with torch.no_grad():
        likeliest = [_likeliest(head(block)) for block in inputs.split(_TEXTS_AT_ONCE)]
    return csr_array(vstack(likeliest) * counts.sum(axis=1)[:, None])


def _likeliest(logits: Tensor) -> csr_array:
    kept = min(_WORDS_KEPT, logits.shape[1])
    values, words = logits.topk(kept, dim=1)
    shares = (values / TEMPERATURE).softmax(dim=1)
    starts = np.arange(len(logits) + 1) * kept
    return csr_array((shares.numpy().ravel(), words.numpy().ravel(), starts), tuple(logits.shape))
