import subprocess
import sys
from copy import copy

import numpy as np
import pytest

from models_core.alignment.background import Background, fit_background
from models_core.alignment.linker import Linker
from models_core.alignment.thread import Comment, Thread
from tests.models_core.alignment.samples import (
    RECIPE,
    SENTENCES,
    SPAM,
    TITLE,
    analyze,
    linked,
    thread_with,
)

QUOTING = f"> {SENTENCES[6]}\n\nQuite."
THREADS = [
    thread_with(QUOTING, SPAM),
    Thread("Cake", [RECIPE], [Comment("Too much sugar.")]),
    thread_with(*(f"Comment {n} on the ferry" for n in range(40))),
]


def watched(encoder, change=lambda encoded: encoded):
    """The real encoder, with a list of the texts that it was given."""
    twin, texts = copy(encoder), []

    def encode_one(text):
        texts.append(text)
        return change(encoder.encode_one(text))

    twin.encode_one = encode_one
    return twin, texts


def test_results_depend_on_neither_batching_nor_cores(encoder):
    background = fit_background(THREADS)
    together = list(Linker(background, encoder, workers=4).link(THREADS))
    for thread, expected in zip(THREADS, together, strict=True):
        (alone,) = Linker(background, encoder, workers=1).link([thread])
        assert (alone.verdicts, alone.subjects) == (expected.verdicts, expected.subjects)
        assert np.array_equal(alone.comment_vectors, expected.comment_vectors)


def test_each_text_is_encoded_once_and_an_article_without_comments_never(encoder):
    twin, texts = watched(encoder)
    threads = [THREADS[0], Thread("Cake", [RECIPE], [])]
    analyses = list(Linker(fit_background([]), twin).link(threads))
    said = [comment.text for comment in THREADS[0].comments]
    assert [texts.count(text) for text in [TITLE, *SENTENCES, *said]] == [1] * 18
    assert RECIPE not in texts
    assert analyses[0].model == "encoder"
    assert np.allclose(analyses[0].comment_vectors, encoder.encode(said), atol=0.002)
    assert analyses[1].subjects[0].sentences == (0,)


def test_an_encoder_that_the_coefficients_were_not_fitted_on_is_not_used_to_classify(encoder):
    other, _ = watched(encoder, lambda encoded: encoded._replace(pooled=encoded.pooled[::-1]))
    analysis = analyze(THREADS[0], other)
    assert (analysis.model, analysis.verdicts) == ("words", analyze(THREADS[0]).verdicts)
    assert len(analysis.comment_vectors) == 7


def test_words_that_the_background_never_saw_still_count():
    thread = thread_with("Ageing diesel engines, and 2.4 million for repairs? Scrap them.")
    (analysis,) = Linker(fit_background(THREADS[1:2])).link([thread])
    assert linked(analysis.verdicts[-1]) == [2]


def test_no_thread_makes_its_own_words_look_common():
    once = fit_background([THREADS[0]])
    twice = fit_background([THREADS[0], THREADS[2]])
    assert once.share("ferry") == fit_background([]).share("ferry") < twice.share("ferry")


@pytest.mark.parametrize("method", ["default", "sctm", "corrlda"])
def test_a_saved_background_gives_the_same_analyses(method):
    background = fit_background(THREADS, method=method, seed=3)
    restored = Background.from_bytes(background.to_bytes())
    analyses = list(Linker(background, method=method).link(THREADS))
    assert list(Linker(restored, method=method).link(THREADS[::-1])) == analyses[::-1]
    assert analyses[0].model == method.replace("default", "words")


@pytest.mark.parametrize("method", ["default", "sctm", "corrlda"])
def test_with_nothing_to_fit_on_every_method_goes_by_words(method):
    (analysis,) = Linker(fit_background([], method=method), method=method).link(THREADS[:1])
    assert linked(analysis.verdicts[5]) == [6]
    assert analysis.model == "words"


def test_sctm_links_a_quotation_in_a_corpus_of_one_article():
    analysis = analyze(THREADS[0], method="sctm")
    assert (analysis.model, linked(analysis.verdicts[5])) == ("sctm", [6])


def test_an_unknown_method_is_refused():
    with pytest.raises(ValueError, match="default, sctm, corrlda"):
        Linker(Background("en"), method="lda")


def test_linking_by_words_loads_no_heavy_library():
    code = (
        "import sys; from tests.models_core.alignment.samples import *; analyze(thread_with());"
        "print(*{'numba', 'onnxruntime', 'sklearn'} & set(sys.modules))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert loaded.split() == []


def test_each_sentence_of_a_comment_gets_a_vector_from_the_comments_own_pass(encoder):
    parts = ["Café owners’ trade 🙂 will suffer.", RECIPE, "Who priced those diesel engines?"]
    text = " ".join(parts) + " And so on." * 200
    spans, vectors = encoder.passages(text, encoder.encode_one(text))
    assert [text[start:end] for start, end in spans[:3]] == parts
    assert (vectors[:3] @ encoder.encode(parts).T).argmax(axis=0).tolist() == [0, 1, 2]
    assert len(spans) == len(vectors) < 100
