"""Document frequency, IDF and TF-IDF, on dense or CSR matrices of shape (documents, terms)."""

from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix = TypeVar("Matrix", np.ndarray, "csr_array")

_TINY = 1e-12


def document_frequency(counts: Matrix) -> np.ndarray:
    """How many documents hold each term."""
    if isinstance(counts, np.ndarray):
        return np.count_nonzero(counts, axis=0)
    return np.bincount(counts.indices, minlength=counts.shape[1])


def idf(frequency: np.ndarray, documents: int, smoothing: float | np.ndarray = 1) -> np.ndarray:
    """From document frequencies. A term in no document counts as being in one.

    `smoothing` adds that many empty documents, so that a term in every document still counts.
    """
    return np.log((documents + smoothing) / np.maximum(frequency, 1))


def sublinear_tf(counts: "csr_array") -> "csr_array":
    """1 + log(count), where there is a count."""
    damped = counts.copy()
    damped.data = 1 + np.log(damped.data)
    return damped


def tfidf(tf: Matrix, idfs: np.ndarray) -> Matrix:
    """Term frequencies, damped as the caller sees fit, times IDF, in rows of unit length."""
    if isinstance(tf, np.ndarray):
        return unit_rows(tf * idfs)
    return unit_rows(_with_data(tf, tf.data * idfs[tf.indices]))


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row at a Euclidean length of one. A row of zeros stays so."""
    if isinstance(matrix, np.ndarray):
        return matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), _TINY)
    lengths = np.maximum(np.sqrt(_with_data(matrix, matrix.data**2).sum(axis=1)), _TINY)
    return _with_data(matrix, matrix.data / np.repeat(lengths, np.diff(matrix.indptr)))


def _with_data(matrix: "csr_array", data: np.ndarray) -> "csr_array":
    # SciPy sorts indices in place, so two matrices must not share them.
    return type(matrix)((data, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)
