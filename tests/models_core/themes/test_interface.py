"""What every theme model promises."""

import sys
from functools import cache

import numpy as np
import pytest

from models_core.themes import catalogue
from models_core.themes.model import NO_THEME
from models_core.themes.texts import Texts
from tests.models_core.themes.subjects import SUBJECTS, mixed

TEXTS, TRUTH = mixed()


@pytest.fixture(
    params=[
        pytest.param(name, marks=[pytest.mark.slow] * method.neural)
        for name, method in catalogue.METHODS.items()
    ]
)
def build(request):
    name = request.param
    if not catalogue.is_installed(name):
        pytest.skip("needs the neural extra")
    encoder = request.getfixturevalue("encoder") if name == "kd" else None
    return _builder(name, encoder)


@cache
def _builder(name, encoder):
    return lambda k=3, **settings: catalogue.model_class(name)(
        k, encoder=encoder, sweeps={"etm": 150, "kd": 150}.get(name), **settings
    )


@cache
def fitted(build):
    return build().fit([*TEXTS, ""])


def test_it_separates_plain_subjects_and_names_them_by_their_own_words(build):
    model = fitted(build)
    theme_of = dict(zip(TRUTH, model.assignments_, strict=False))
    assert model.assignments_[:-1].tolist() == [theme_of[subject] for subject in TRUTH]
    assert len(set(theme_of.values())) == 3
    for subject, theme in theme_of.items():
        assert set(model.topic_words(2)[theme]) <= set(SUBJECTS[subject].split())
        assert {TRUTH[row] for row in model.typical_texts()[theme]} == {subject}


def test_unseen_texts_go_to_the_theme_of_their_subject_and_change_nothing(build):
    model = fitted(build)
    words = model.topic_words()
    theme_of = dict(zip(TRUTH, model.assignments_, strict=False))
    unseen, truth = mixed(3, seed=1)
    assert model.predict(unseen).tolist() == [theme_of[subject] for subject in truth]
    assert model.transform(unseen).sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert model.transform([]).shape == (0, 3)
    assert model.topic_words() == words


def test_a_text_that_says_nothing_has_no_theme(build):
    model = fitted(build)
    assert model.assignments_[-1] == NO_THEME
    assert model.predict(["", "Of the zeppelins."]).tolist() == [NO_THEME, NO_THEME]


def test_the_seed_fixes_the_result(build):
    assert np.array_equal(build().fit([*TEXTS, ""]).shares_, fitted(build).shares_)


def test_more_themes_than_texts_is_no_error(build):
    model = build(8).fit(["The ferry and the pier.", "A ferry at the pier.", "No ferry."])
    assert len(model.topic_words()) == model.shares_.shape[1] <= 8
    assert (model.assignments_ >= 0).all()


@pytest.mark.parametrize("settings", [{"k": 0}, {"k": 1001}, {"sweeps": 0}, {"seed": -1}])
def test_settings_out_of_range_are_refused(settings):
    with pytest.raises(ValueError, match="must be"):
        catalogue.model_class("auto")(**settings)


def test_misuse_is_explained():
    model = catalogue.model_class("cover")(3)
    with pytest.raises(ValueError, match="Fit the model first"):
        model.topic_words()
    with pytest.raises(ValueError, match="list of texts"):
        model.fit("one text")
    with pytest.raises(ValueError, match="too few words"):
        model.fit(["the", "and"])
    with pytest.raises(ValueError, match="2 texts but 1 vectors"):
        Texts(["a", "b"], vectors=np.ones((1, 4)))


@pytest.mark.parametrize("name", ["etm", "kd"])
def test_without_pytorch_a_neural_model_gives_the_install_command(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ValueError, match=r'pip install ".\[neural\]"'):
        catalogue.model_class(name)
