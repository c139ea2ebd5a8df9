import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from models_core.text.tfidf import unit_rows
from models_core.themes.auto.clustering import build_tree, main_clusters
from models_core.themes.auto.model import AutoThemes
from models_core.themes.describing.labels import theme_labels
from models_core.themes.texts import Texts
from tests.models_core.themes.subjects import mixed


def groups(labels):
    return {frozenset(np.flatnonzero(np.asarray(labels) == label)) for label in set(labels)}


def islands(sizes, seed=0):
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    vectors = random.normal(size=(len(sizes), 128))[truth] + random.normal(
        0, 0.6, (len(truth), 128)
    )
    return Texts(["ferry"] * len(truth), vectors=unit_rows(vectors)), truth


@pytest.mark.parametrize("sizes", [[40, 40, 40], [200, 60, 30, 30, 20, 20], [25] * 12])
def test_it_finds_how_many_themes_there_are(sizes):
    texts, truth = islands(sizes)
    assert groups(AutoThemes().fit(texts).assignments_) == groups(truth)


def test_texts_beyond_the_clustered_sample_are_placed_with_their_kind():
    texts, truth = islands([400, 300, 200])
    assert groups(AutoThemes(most_clustered=100).fit(texts).assignments_) == groups(truth)


@pytest.mark.parametrize("sizes", [[3, 3, 3], [4, 4, 4], [3] * 6])
def test_the_subjects_of_a_small_set_are_kept_apart(sizes):
    texts, truth = islands(sizes)
    assert groups(AutoThemes().fit(texts).assignments_) == groups(truth)


def test_outliers_take_no_cluster_from_subjects_that_overlap():
    random = np.random.default_rng(0)
    truth = np.repeat(np.arange(7), [100] * 4 + [5] * 3)
    means = np.eye(64)[truth] + np.eye(64)[10 + truth // 2] * (truth < 4)[:, None]
    tree = build_tree(unit_rows(means + random.normal(0, 0.16, means.shape)), 500, random)
    assert groups(tree.cut(4)[:400]) != groups(truth[:400])
    found = main_clusters(tree, 4, least_size=0.25)
    assert groups(found[:400]) == groups(truth[:400])
    assert (found[400:] == -1).all()


def test_texts_without_a_content_word_are_in_no_theme(encoder):
    wordless = ["👍", "...", "this", "+1", "the and of"]
    model = AutoThemes(encoder=encoder).fit(wordless + 6 * ["Cyclists should not pay double."])
    assert model.assignments_.tolist() == 5 * [-1] + 6 * [0]


def test_the_encoder_joins_texts_that_share_no_word(encoder):
    pets = ["My dog barks.", "Puppies need walks.", "A terrier chased cats.", "Kittens purr."]
    money = ["Banks raised rates.", "Mortgages cost more.", "Loan interest hurts.", "Debt grows."]
    model = AutoThemes(2, encoder=encoder).fit(pets + money)
    assert groups(model.assignments_) == groups([0] * 4 + [1] * 4)
    assert model.predict(["Our spaniel growls."]) == model.assignments_[0]


def test_another_language_is_grouped_by_its_words_even_when_there_is_an_encoder(encoder):
    ferry = ["Die Fähre liegt im Hafen.", "Im Hafen warten zwei Fähren.", "Keine Fähre im Hafen!"]
    school = ["Der Schule fehlen Lehrer.", "Die Lehrer unserer Schule.", "Schulen ohne Lehrer?"]
    texts = Texts(2 * ferry + 2 * school, language="de", encoder=encoder)
    model = AutoThemes(2).fit(texts)
    assert texts.vectors is None
    assert sorted(label[0] for label in theme_labels(model, texts)) == ["Fähre", "Lehrer"]


def test_a_model_fitted_on_vectors_asks_for_them_again():
    with pytest.raises(ValueError, match="needs them"):
        AutoThemes().fit(islands([20, 20])[0]).transform(["ferry"])


@given(
    st.lists(st.sampled_from([*mixed(3)[0], "", "Yes!", "🙂", "ferry"]) | st.text(), max_size=12),
    st.booleans(),
)
def test_any_few_texts_get_one_assignment_each(written, with_vectors):
    vectors = unit_rows(
        np.array([[len(text), 1, text.count("e")] for text in written]).reshape(-1, 3)
    )
    texts = Texts(written, vectors=vectors if with_vectors else None)
    model = AutoThemes().fit(texts)
    assert len(model.assignments_) == len(written)
    assert all(-1 <= theme < model.k for theme in model.assignments_)
    assert np.isfinite(model.shares_).all()
    assert len(theme_labels(model, texts)) == model.k


@given(st.integers(0, 1000), st.integers(1, 30))
def test_the_tree_is_scipys_average_linkage_of_the_points_in_its_leaves(seed, clusters):
    random = np.random.default_rng(seed)
    points = np.repeat(unit_rows(random.normal(size=(30, 6))), random.integers(1, 6, 30), axis=0)
    expected = fcluster(linkage(points, "average", "cosine"), clusters, "maxclust")
    tree = build_tree(points, 30, random)
    assert groups(tree.cut(clusters)[tree.leaf_of]) == groups(expected)
