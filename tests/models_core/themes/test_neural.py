import pytest

from models_core.themes.catalogue import is_installed, model_class
from models_core.themes.texts import Texts
from tests.models_core.themes.subjects import mixed

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not is_installed("kd"), reason="needs the neural extra"),
]


def test_the_teacher_is_trained_once_for_all_values_of_k(encoder):
    texts = Texts(mixed()[0], encoder=encoder)

    def epochs_trained(k):
        epochs = []
        model_class("kd")(k, sweeps=2).fit(texts, lambda done, total: epochs.append(done))
        return len(epochs)

    assert epochs_trained(3) > 2
    assert epochs_trained(5) == 2


def test_the_teacher_expects_words_of_the_subject_that_the_text_does_not_use(encoder):
    from models_core.text.vocabulary import Vocabulary
    from models_core.themes.neural import soft_counts

    texts = Texts(mixed(200)[0], encoder=encoder)
    vocabulary = Vocabulary.of(texts.terms)
    counts = vocabulary.encode(texts.terms).counts(len(vocabulary))
    taught = soft_counts(counts, texts.vectors, lambda done, total: None).toarray()
    of_subject, used = counts[:200].sum(axis=0) > 0, counts.toarray()[0] > 0
    assert taught.sum(axis=1) == pytest.approx(counts.sum(axis=1), rel=1e-4)
    assert taught[0, of_subject & ~used].min() > taught[0, ~of_subject].max()


def test_the_distilled_model_says_that_it_needs_the_encoder():
    with pytest.raises(ValueError, match="needs the text encoder"):
        model_class("kd")(3).fit(mixed()[0])


def test_fitting_leaves_the_callers_random_state_alone():
    import torch

    before = torch.get_rng_state()
    model_class("etm")(3, sweeps=1).fit(mixed()[0])
    assert torch.equal(before, torch.get_rng_state())
