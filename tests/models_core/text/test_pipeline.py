import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.text.language import UNKNOWN, detect_language, language_code
from models_core.text.tokens import sentence_spans, sentences, terms
from models_core.text.vocabulary import Vocabulary


@given(st.text(st.sampled_from('Ab é😀.?!"“”()\n\t。1'), max_size=80))
def test_sentences_hold_all_of_the_text_once_and_in_order(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece and piece == piece.strip() and "\n" not in piece for piece in pieces)


def test_an_abbreviation_ends_no_sentence_but_a_heading_does():
    text = "Ferry cuts\nMr. Vane of the U.S. office agreed. Others did not."
    assert sentences(text) == [
        "Ferry cuts",
        "Mr. Vane of the U.S. office agreed.",
        "Others did not.",
    ]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "The council’s ferries don't sail: https://a.example/b",
            ["council", "ferry", "sail"],
        ),
        ("de", "Die Häuser sind teuer", ["haus", "teuer"]),
        ("zh", "渡轮停航", ["渡轮", "停航"]),
        ("und", "Zorblat 3.5", ["zorblat", "3.5"]),
    ],
)
def test_terms_are_lemmas_without_stop_words_or_links(language, text, expected):
    assert terms(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The ferry will not sail on Sundays, and that is final."),
        ("de", "Die Fähre fährt sonntags nicht mehr, und das ist endgültig."),
        ("nl", "De veerboot vaart niet meer op zondag of op feestdagen, had de raad gezegd."),
        (UNKNOWN, "123 👍"),
        ("en", "The ferry stops in October."),
        ("en", "Council backs new bus lane"),
        ("fr", "Le bac ferme en octobre."),
        ("de", "Die Fähre hält."),
        ("sv", "Färjan slutar gå i oktober."),
        ("cy", "Bydd y fferi yn dod i ben ym mis Hydref."),
    ],
)
def test_the_language_is_detected(language, text):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("en", ["English", "eng", " EN ", "en_US", "en_GB.UTF-8", "American English"]),
        ("de", ["Deutsch", "German (Austria)", "ger", "deu", "de-CH"]),
        ("zh", ["中文", "zh-Hant", "cmn"]),
        ("no", ["nb_NO", "Norsk"]),
        ("", ["", "junk", "xx", "und", "yes", "no idea", "12", "n/a", "English, French"]),
    ],
)
def test_a_language_is_known_by_its_names_and_codes(code, names):
    assert {name: language_code(name) for name in names} == dict.fromkeys(names, code)


def test_a_vocabulary_keeps_widespread_terms_and_counts_them():
    documents = [["ferry", "ferry", "rare"], [], ["fare", "ferry"], ["fare", "ferry"]]
    vocabulary = Vocabulary.of(documents, min_documents=2)
    assert vocabulary.terms == ["ferry", "fare"]
    counts = vocabulary.encode(documents).counts(len(vocabulary))
    assert counts.toarray().tolist() == [[2, 0], [0, 0], [1, 1], [1, 1]]
