import gzip
import json

import pytest
from django.core.management import call_command

from tests.factories import article, comment, store
from tests.models_core.themes.subjects import mixed
from topicsite.support.errors import UserError

TEXTS, TRUTH = mixed()


@pytest.fixture
def topics(capfd):
    def run(*arguments):
        call_command("topics", *map(str, arguments))
        return json.loads(capfd.readouterr().out)

    return run


def lines_file(folder, content):
    path = folder / "texts.jsonl"
    path.write_text(content, encoding="utf8")
    return path


def rows_file(folder, texts=TEXTS):
    return lines_file(folder, "\n".join(json.dumps({"text": text}) for text in texts))


@pytest.mark.parametrize(
    "method",
    [
        *["auto", "lda", "corrlda", "sctm", "btm", "feature-btm", "cover"],
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("louvain", "leiden", "cpm")),
    ],
)
def test_each_method_gives_words_and_one_assignment_a_line(topics, tmp_path, method):
    file = rows_file(tmp_path, [*TEXTS, ""])
    result = topics("--method", method, "--k", 3, "--file", file, "--format", "json")
    assert len(result["assignments"]) == 91
    assert result["assignments"][-1] == -1
    assert set(result["assignments"][:-1]) <= set(range(len(result["topics"])))
    assert all(topic["words"] for topic in result["topics"])


def test_auto_chooses_k_and_labels_its_topics(topics, tmp_path):
    result = topics("--file", rows_file(tmp_path))
    assert len(set(zip(TRUTH, result["assignments"], strict=True))) == 3
    assert [topic["size"] for topic in result["topics"] if topic["label"]] == [30, 30, 30]


def test_the_topic_of_a_single_text_has_that_texts_words(topics, tmp_path, with_encoder):
    file = rows_file(tmp_path, ["The harbour has a ferry, and the ferry is late."])
    assert topics("--file", file)["topics"][0]["words"][:2] == ["ferry", "harbour"]


def test_a_packed_file_with_a_mark_blank_lines_and_capitals_reads_the_same(topics, tmp_path):
    untidy = "\ufeff" + "\r\n\r\n".join(json.dumps({"Text": text}) for text in TEXTS)
    packed = tmp_path / "texts.jsonl.gz"
    packed.write_bytes(gzip.compress(untidy.encode()))
    assert topics("--file", packed) == topics("--file", rows_file(tmp_path))


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ('{"text": "a"}\nnot json', [], "Line 2 of texts.jsonl is not JSON"),
        ('{"body": "a"}', [], 'Line 1 of texts.jsonl has no "text"'),
        ("", [], "no documents"),
        ('{"text": "?!"}', ["--method", "lda"], "too few words"),
        ('{"text": "ferry"}', ["--k", 0], "from 1 to 1000"),
        ('{"text": "ferry"}', ["--language", "elvish"], "names no language"),
    ],
)
def test_bad_input_is_refused_in_one_sentence(topics, tmp_path, content, arguments, message):
    with pytest.raises(UserError, match=message):
        topics("--file", lines_file(tmp_path, content), *arguments)


def test_a_language_may_be_named_in_any_usual_way(topics, tmp_path):
    file = rows_file(tmp_path, ["Der Hafen und der Bus", "Der Hafen und der Zug"])
    [topic] = topics("--file", file, "--k", 1, "--language", "de-AT")["topics"]
    assert topic["words"] == ["hafen"]


def test_a_missing_file_is_named(topics, tmp_path):
    with pytest.raises(UserError, match="absent cannot be read"):
        topics("--file", tmp_path / "absent")


@pytest.mark.django_db
def test_without_a_file_the_documents_are_the_corpus_in_export_order(topics):
    store(article("b", [comment("c2", TEXTS[0]), comment("c1", TEXTS[1])]))
    store(article("a"))
    assert [row["id"] for row in topics("--method", "sctm", "--k", 2)["documents"]] == ["a", "b"]
    result = topics("--comments", "--method", "lda", "--k", 2)
    assert [row["id"] for row in result["documents"]] == ["c1", "c2"]
    assert len(result["assignments"]) == 2
