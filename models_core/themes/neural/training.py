"""What the two neural topic models share: a variational autoencoder over word counts."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from models_core.text.vocabulary import Documents
from models_core.themes.model import SweepProgress, ThemeModel
from models_core.themes.texts import Texts

_HIDDEN = 300
_LARGEST_BATCH = 256
_FEWEST_BATCHES = 40  # a sweep, so that a small set still takes enough steps


class Inference(nn.Module):
    """From word counts to a logistic-normal posterior over topic shares."""

    def __init__(self, words: int, topics: int) -> None:
        super().__init__()
        # A linear layer that reads only the few words a short text has.
        self.words = nn.EmbeddingBag(words, _HIDDEN, mode="sum", include_last_offset=True)
        nn.init.normal_(self.words.weight, std=0.1)
        # Without the batch norm, short texts leave the posterior at the prior and topics collapse.
        self.output = nn.Sequential(
            nn.Softplus(), nn.Linear(_HIDDEN, 2 * topics), nn.BatchNorm1d(2 * topics, affine=False)
        )

    def forward(self, counts: csr_array) -> tuple[Tensor, Tensor]:
        """The shares (a sample in training, else at the mean) and each text's KL divergence."""
        hidden = self.words(
            torch.from_numpy(counts.indices).long(),
            torch.from_numpy(counts.indptr).long(),
            torch.from_numpy(counts.data),
        )
        mean, log_variance = self.output(hidden).chunk(2, dim=1)
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(dim=1) / 2
        if self.training:
            mean = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        return mean.softmax(dim=1), divergence


class NeuralTopicModel(ThemeModel):
    """`sweeps` counts epochs."""

    default_sweeps = 30
    min_documents = 2
    max_terms = 5000

    @abstractmethod
    def _inference(self) -> Inference:
        """The fitted network's encoder."""

    def _transform(self, documents: Documents, texts: Texts) -> np.ndarray:
        with torch.no_grad():
            return self._inference().eval()(documents.counts(len(self.vocabulary_)))[0].numpy()

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        """Leaves the caller's own random state and thread count as they were."""
        usual_threads = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(self.seed)
                yield
        finally:
            torch.set_num_threads(usual_threads)


def train(
    network: nn.Module,
    loss: Callable[[np.ndarray, float], Tensor],
    counts: csr_array,
    epochs: int,
    rate: float,
    progress: SweepProgress,
) -> None:
    """Adam on `loss(rows, share of the training done)`, over the texts that have words."""
    optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)
    rows = np.flatnonzero(np.diff(counts.indptr))
    batches = max(-(-len(rows) // _LARGEST_BATCH), min(_FEWEST_BATCHES, len(rows) // 32))
    for epoch in range(epochs):
        for batch in np.array_split(rows[torch.randperm(len(rows)).numpy()], batches):
            optimiser.zero_grad()
            loss(batch, (epoch + 1) / epochs).backward()
            optimiser.step()
        progress(epoch + 1, epochs)
    network.eval()


def entries(matrix: csr_array) -> tuple[Tensor, Tensor, Tensor]:
    """The rows, columns and values of what a sparse matrix holds."""
    listed = matrix.tocoo()
    rows, columns = (torch.from_numpy(axis).long() for axis in listed.coords)
    return rows, columns, torch.from_numpy(listed.data)


def cross_entropy(logits: Tensor, targets: csr_array) -> Tensor:
    """Summed over the batch."""
    rows, columns, values = entries(targets)
    return -(values @ logits.log_softmax(dim=1)[rows, columns])
