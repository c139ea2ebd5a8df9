"""All text here is fictional and model-written."""

import pytest

from models_core.themes.auto.model import AutoThemes
from models_core.themes.describing.keyness import Raised, raised_by_readers
from models_core.themes.describing.labels import theme_labels
from models_core.themes.describing.phrases import display_phrase
from models_core.themes.texts import Texts, without_repeats

ARTICLE = "The ferry will stop on Sundays, and tickets will cost more."
BRIDGE = [
    "People want a toll bridge instead of the ferry.",
    "A toll bridge is what people asked for.",
    "Why is there no toll bridge, people?",
]


def test_a_term_is_shown_in_its_usual_phrase_and_spelling():
    texts = ["Ask Mara Quill.", "I trust Mara Quill's plan", "mara quill again", "Quill, Mara"]
    assert display_phrase("quill", texts, "en").written == "Mara Quill"


def test_a_phrase_does_not_run_across_punctuation():
    assert display_phrase("pier", ["The pier, harbour and bay"] * 3, "en").written == "pier"


@pytest.mark.parametrize(
    ("term", "text", "shown"),
    [
        ("compete", "Ban the non-compete clauses.", "non-compete clauses"),
        ("gov", "See rules.gov for it.", "rules.gov"),
        ("crown", "It costs 40,000 crowns.", None),
        ("crown", "It costs two million crowns.", None),
        ("overrate", "It is overrated.", None),
    ],
)
def test_a_phrase_is_whole_and_names_something(term, text, shown):
    phrase = display_phrase(term, [text] * 3, "en")
    assert (phrase and phrase.written) == shown


def test_a_pasted_sentence_counts_once():
    pasted = "The ferry will stop on Sundays, and tickets will cost more."
    texts = [f"{pasted} Good.", f"“{pasted.upper()}”\nGood.", pasted]
    assert list(without_repeats(texts, "en")) == [f"{pasted}\nGood.", "Good.", pasted]


@pytest.mark.parametrize(
    ("in_article", "in_comments"),
    [("Wi-Fi", "Wifi"), ("WiFi", "wi-fi"), ("child care", "childcare")],
)
def test_readers_do_not_raise_another_spelling_of_the_articles_word(in_article, in_comments):
    comments = Texts([f"We have no {in_comments} here."] * 3)
    assert raised_by_readers(comments, [(ARTICLE, range(3))])
    assert not raised_by_readers(comments, [(f"The ferry gets {in_article}.", range(3))])


def test_a_label_prefers_telling_words_to_everyday_ones():
    clinic = ["The clinic is a good idea.", "Good, a clinic.", "My clinic was good."]
    texts = Texts(2 * BRIDGE + 2 * clinic)
    labels = theme_labels(AutoThemes(2).fit(texts), texts)
    assert sorted(label[0] for label in labels) == ["clinic", "toll bridge"]


def test_readers_raise_what_several_of_them_say_and_the_article_does_not():
    comments = Texts([*["Ferries and tickets again."] * 3, *BRIDGE, "One zeppelin."])
    assert raised_by_readers(comments, [(ARTICLE, range(7))]) == [Raised("toll bridge", [3, 4, 5])]


def test_each_comment_is_held_against_its_own_article():
    comments = Texts(2 * BRIDGE)
    about_bridge = "People debate a toll bridge and the ferry."
    assert raised_by_readers(comments, [(about_bridge, range(5)), (ARTICLE, [5])]) == []


def test_a_word_of_every_theme_labels_none():
    clinic = ["The ferry clinic is shut.", "No ferry, no clinic.", "A clinic by the ferry?"]
    texts = Texts(2 * [f"{text} Ferry!" for text in BRIDGE] + 2 * clinic)
    labels = theme_labels(AutoThemes(2).fit(texts), texts)
    assert all(labels)
    assert "ferry" not in str(labels).lower()


def test_everyday_words_that_long_texts_share_by_chance_label_nothing():
    def chatter(number):
        return "New people, good days. " + " ".join(f"zq{number}x{word}" for word in range(60))

    texts = Texts([*2 * [text.replace("eople", "") for text in BRIDGE], *map(chatter, range(4))])
    labels = theme_labels(AutoThemes(2).fit(texts), texts)
    assert [label[:1] for label in labels] == [["toll bridge"], []]
