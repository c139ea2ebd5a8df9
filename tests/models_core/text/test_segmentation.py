"""The sentences here are fictional and model-written."""

import subprocess
import sys

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from models_core.text.tokens import is_noun, joined, terms, words
from models_core.wordgraph.tokens import tokenize


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("zh", "我们的守门员在图书馆。", "守门员 图书馆"),
        ("zh", "我們的守門員在圖書館。", "守门员 图书馆"),
        ("ja", "高齢者がワクチンを図書館で接種しました。", "高齢者 ワクチン 図書館 接種"),
        ("th", "รัฐบาลจะทำให้โรงพยาบาลปิดครับ", "รัฐบาล โรงพยาบาล ปิด"),
        ("ko", "전문가들은 도서관에서 가게를 반대했습니다.", "전문가 도서관 가게 반대"),
        ("ko", "전문가 한국은 AI가 없다", "전문가 한국 ai"),
    ],
)
def test_terms_are_whole_words_without_their_grammar(language, text, expected):
    assert terms(text, language) == expected.split()


@seed(1)
@given(st.text("图书馆館𠮷的はをワクチンーโรงพยาบาล도서관에는했다ab", max_size=30))
def test_segmenting_loses_no_letter(text):
    assert "".join(words(text)) == text


@pytest.mark.parametrize(
    ("language", "noun", "verb"),
    [
        ("de", "haus", "rechnen"),
        ("es", "mujer", "cobrar"),
        ("ru", "часть", "вернуть"),
        ("zh", "电梯", "加装"),
        ("ko", "도서관", "올렸다"),
    ],
)
def test_labels_can_tell_nouns_from_verbs(language, noun, verb):
    assert is_noun(noun, language)
    assert not is_noun(verb, language)


def test_a_phrase_has_spaces_only_where_its_script_does():
    assert joined(["加装", "电梯"]) == "加装电梯"
    assert joined(["국민", "연금"]) == "국민 연금"


def test_a_comma_ends_a_phrase_without_a_space_after_it():
    assert tokenize("教练，球迷", "zh").tokens == "教练/教练 | 球迷/球迷 ."


def test_no_segmenter_is_loaded_for_other_scripts():
    program = (
        "import sys; from models_core.text.tokens import terms; terms('It’s a café, спасибо');"
        "assert not {'rjieba', 'icu4py'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
