import numpy as np
import pytest
import wordfreq
from scipy.sparse import csr_array

from models_core.text.frequency import general_idf, zipf_frequency
from models_core.text.quotations import strip_quotations
from models_core.text.spelling import display_spellings
from models_core.text.tfidf import document_frequency, idf, sublinear_tf, tfidf

COUNTS = np.array([[2.0, 1, 0, 0], [0, 0, 0, 0], [1, 0, 3, 0]])


@pytest.mark.parametrize("counts", [COUNTS, csr_array(COUNTS)])
def test_tfidf_is_the_same_dense_or_sparse_and_leaves_an_empty_document_empty(counts):
    frequency = document_frequency(counts)
    assert frequency.tolist() == [2, 1, 1, 0]
    rows = csr_array(tfidf(counts, idf(frequency, 3))).toarray()
    expected = [[2**-0.5, 2**-0.5, 0, 0], [0, 0, 0, 0], [37**-0.5, 0, 6 * 37**-0.5, 0]]
    assert rows == pytest.approx(np.array(expected))


def test_weighting_leaves_the_counts_as_they_were():
    counts = csr_array(([2.0, 1.0], [1, 0], [0, 2]))  # with its indices out of order
    tfidf(counts, np.ones(2)).sort_indices()
    assert sublinear_tf(counts).toarray() == pytest.approx(np.array([[1, 1 + np.log(2)]]))
    assert counts.toarray().tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("language", "phrase"), [("en", "U.S."), ("en", "Supreme Court"), ("de", "Straße")]
)
def test_zipf_frequencies_agree_with_wordfreq(language, phrase):
    expected = wordfreq.zipf_frequency(phrase, language, "small")
    assert zipf_frequency(phrase, language) == pytest.approx(expected, abs=0.011)


@pytest.mark.parametrize(
    ("language", "common", "rare"), [("en", "the", "ferry"), ("sw", "na", "kivuko")]
)
def test_a_common_word_weighs_less_with_or_without_a_word_list(language, common, rare):
    assert general_idf(common, language) < general_idf(rare, language)


def test_a_term_is_shown_in_its_weightiest_spelling_without_a_possessive():
    uses = [("ferry", "Ferry", 1), ("ferry", "ferries", 2), ("vane", "VANE", 1)]
    uses += [("vane", "Vane’s", 1), ("vane", "Vane", 1)]
    assert display_spellings(uses) == {"ferry": "ferries", "vane": "Vane"}


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("> It stops.\n\nA pity.\n\n> In October.", "A pity."),
        ("> It stops.\n\n> In October.", "It stops.\n\nIn October."),
        (">= 12 crew", ">= 12 crew"),
    ],
)
def test_quotations_are_stripped_unless_they_are_the_whole_comment(text, own):
    assert strip_quotations(text) == own
