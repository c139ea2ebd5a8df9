"""All text here is fictional and model-written."""

import random
import sqlite3
import unicodedata
from contextlib import closing, suppress
from itertools import product

import pytest
from django.core.management import call_command
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from scraping.records import Thread
from tests.factories import article, comment, store, store_thread
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import (
    Query,
    forget_deleted_text,
    index,
    latest_matches,
    matching,
    search,
)
from topicsite.corpus.search.query import MOST_OF_ONE_PREFIX
from topicsite.management.base import prepare_database
from topicsite.support.errors import UserError

pytestmark = pytest.mark.django_db
sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="It looks into SQLite.")

TEXTS = ["The night ferry is late", "Ferry after ferry, all night", "Cyclists"]


@pytest.fixture
def stored():
    return with_texts(TEXTS)


def found(typed):
    return [each.source_id for each in search(Comment.objects.all(), typed).records]


def with_texts(texts):
    return store(article(comments=[comment(str(n), text) for n, text in enumerate(texts)]))


def test_the_text_with_most_of_the_words_comes_first(stored):
    assert found("FERRY") == ["1", "0"]


@pytest.mark.parametrize(
    ("typed", "holder", "other"),
    [
        ("news", "The news is bad", "A new boat"),
        ("communism", "Communism fell", "Our community"),
        ("covid-19", "COVID-19 cases", "Covid killed 19"),
        ("U.S.", "The U.S. said", "Tell us"),
        ("3.5", "Up 3.5%", "3 or 5"),
        ("F-35", "The F-35's engine", "F for 35"),
        ("9/11", "After 9/11,", "911"),
        ("amazon.com", "See https://www.amazon.com/x", "The Amazon"),
        ("Gaza", "Israel/Gaza", "Gazans"),
        ("cafe", "Le cafe\u0301", "Cafes"),
        ("STRASSE", "Die Straße", "Strass"),
        ("couldn’t", "I couldn't", "I could"),
        ("won", "She won’t say who won", "She won't"),
        ("Trump", "Trump’s plan", "A trumpet"),
        ("vaccin*", "Vaccinated", "Unvaccinated"),
        ("the", "The end", "Then"),
        ("мой", "МОЙ дом", "мои дома"),
        ("काम", "काम करो", "कम करो"),
        ("كتب", "كَتَبَ", "كتاب"),
    ],
)
def test_a_word_is_found_as_it_is_written_and_marked(typed, holder, other):
    with_texts([holder, other])
    assert (found(typed), found(f"-{typed}")) == (["0"], ["1"])
    [marked] = [piece.text for piece in Query.parse(typed).pieces(holder) if piece.is_match]
    assert Query.parse(typed).pieces(marked) == [(marked, True)]
    assert marked == marked.strip(" ,%/")


def test_a_phrase_is_found_late_in_a_long_text_but_not_from_the_title_into_it():
    store(article(title="Night", text="ferry " * 20_000 + "x" * 3000 + " ferry sinks"))
    assert matching(Article.objects.all(), '"ferry sinks" xxx*').exists()
    assert not matching(Article.objects.all(), '"night ferry"').exists()


WORDS = {
    "news": "news", "New": "new", "NEWER": "newer", "café": "cafe", "Cafe": "cafe", "or": "or",
    "U.S.": "u s", "us": "us", "covid-19": "covid 19", "19": "19", "Israel/Gaza": "israel gaza",
    "Gaza’s": "gaza s", "Fähre": "fahre", "the": "the", "Паром": "паром", "near": "near",
}  # fmt: skip


def random_query(chance, depth=0):
    """What is typed, and the plain test of a text's tokens that it stands for."""
    kind = chance.choice(["word", "phrase", "prefix", *["or", "and", "not"] * (3 - depth)])
    if kind == "prefix":
        start = chance.choice(["nea", "new", "caf", "gaz", "пар"])
        return f"{start}*", lambda tokens: f" {start}" in tokens
    if kind in ("word", "phrase"):
        words = chance.choices(list(WORDS), k=1 if kind == "word" else 2)
        phrase = f" {' '.join(WORDS[word] for word in words)} "
        typed = words[0] if kind == "word" else f'"{" ".join(words)}"'
        return typed, lambda tokens: phrase in tokens
    (one, first), (other, second) = (random_query(chance, depth + 1) for _ in range(2))
    if kind == "not":
        return f"-{one}", lambda tokens: not first(tokens)
    if kind == "or":
        return f"({one} OR {other})", lambda tokens: first(tokens) or second(tokens)
    return f"({one} {other})", lambda tokens: first(tokens) and second(tokens)


@pytest.mark.parametrize("seed", range(3))
def test_random_queries_find_what_a_plain_reading_finds(seed):
    chance = random.Random(seed)
    said = [chance.choices(list(WORDS), k=chance.randint(1, 9)) for _ in range(60)]
    texts = [chance.choice([" ", ", ", " — ", "\n"]).join(words) for words in said]
    tokens = [f" {' '.join(WORDS[word] for word in words)} " for words in said]
    store(article(comments=[comment(str(n), t, author=f"R{n}") for n, t in enumerate(texts)]))
    for _ in range(100):
        typed, holds = random_query(chance)
        expected = {str(n) for n, each in enumerate(tokens) if holds(each)}
        if max(map(typed.count, ("nea*", "new*", "caf*", "gaz*", "пар*"))) <= MOST_OF_ONE_PREFIX:
            assert set(found(typed)) == expected, typed


def test_the_latest_matches_are_the_same_through_any_windows(monkeypatch):
    monkeypatch.setattr("topicsite.corpus.search._FIRST_WINDOW", 2)
    for name in "abcd":
        store(article(name, [comment(str(n), f"ferry {n % 3}") for n in range(20)]))
    for names, typed, most in product(["a", "bd", "c", "abcd", ""], ["1", "-1"], [3, 99]):
        comments = Comment.objects.filter(article__source_id__in=list(names))
        every = list(matching(comments, typed).order_by("-pk").values_list("pk", flat=True))
        assert latest_matches(comments, typed, most) == every[:most]
        assert latest_matches(comments, typed, most, *every[1:2]) == every[2:][:most]


def test_or_binds_last_and_capital_and_and_not_are_understood(stored):
    assert sorted(found("ferry late OR cyclists")) == ["0", "2"]
    assert found("ferry AND NOT late") == found("ferry - after & all") == ["1"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ('"night ferry', "quotation mark"),
        ("(night", "opens a bracket"),
        ("night)", "closes a bracket"),
        ("night ()", "word inside"),
        ("night OR", "each side"),
        ("AND night", "each side"),
        ("night NOT", "after it"),
        ("*ight", "only end a word"),
        ("n*ght", "only end a word"),
        ("ni*", "at least 3"),
        ("the* " * 4, "3 after the same"),
        ("?!", "Give a word"),
        ("night " * 200, "1,000 characters"),
        ("a " * 101, "100 words"),
        ("a" * 101, "100 letters"),
        ("(" * 11 + "a" + ")" * 11, "10 deep"),
    ],
)
def test_a_query_that_cannot_be_read_is_explained(typed, message):
    with pytest.raises(UserError, match=message):
        found(typed)


def test_quotes_keep_words_together_and_a_minus_rules_a_word_out(stored):
    assert found('"night ferry" late') == found("“ferry is late”") == ["0"]
    assert found("ferry -late") == ["1"]


def test_articles_match_by_title_or_text_within_the_given_filter(stored):
    assert search(Article.objects.all(), "lose hospital").total == 1
    assert search(Article.objects.filter(outlet__name="other"), "hospital").total == 0


def test_matching_articles_serve_as_a_subquery(stored):
    for typed, count in ("hospital", len(TEXTS)), ("lighthouse", 0):
        articles = matching(Article.objects.all(), typed).values("pk")
        assert Comment.objects.filter(article__in=articles).count() == count


def test_the_index_follows_edits_and_removals(stored):
    thread = (comment(str(number), text) for number, text in enumerate(TEXTS))
    store_thread(stored, Thread(tuple(thread), "wordpress"))
    store_thread(stored, Thread((comment("2", "Walkers"),), "wordpress", removed=("0",)))
    assert (found("cyclists"), found("walkers"), found("late")) == ([], ["2"], [])


def test_too_many_matches_come_latest_first_without_a_total(stored, monkeypatch):
    monkeypatch.setattr("topicsite.corpus.search.MOST_RANKED", 1)
    assert search(Comment.objects.all(), "night").total is None
    assert found("night") == ["1", "0"]


@given(st.lists(st.sampled_from([*"\"'*^:(){}-+\\%&|!\0 ¶码\ud800", "NEAR", "OR", "NOT", "text"])))
def test_no_query_reaches_the_database_as_syntax(pieces):
    with suppress(UserError):
        assert found("".join(pieces)) == []


@given(st.text())
def test_marking_keeps_any_text_whole(text):
    text = unicodedata.normalize("NFC", f"{text} ferry {text}")
    pieces = Query.parse("ferry").pieces(text)
    assert "".join(piece.text for piece in pieces) == text
    assert ("ferry", True) in pieces


@pytest.fixture
def unspaced():
    texts = [
        "新码头工人说iPhone太贵，渡轮停航。",
        "号码，头一个。渡轮",
        "도서관에서 국민연금을 말했다",
        "図書館のワクチン接種",
        "ข้าวแพงมาก",
        "ข่าวดี",
        "的" * 20_000 + "疫苗",
    ]
    with_texts(texts)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("码头", "0"),
        ("iphone", "0"),
        ("渡轮码头", "0"),
        ('"渡轮码头"', ""),
        ('"太贵，渡轮"', "0"),
        ("渡轮 -码头", "1"),
        ("도서관 연금", "2"),
        ("도서관은", "2"),
        ('"국민 연금"', "2"),
        ("ワクチン", "3"),
        ("ข้าว", "4"),
        ("疫苗", "6"),
    ],
)
def test_words_are_found_in_scripts_without_spaces_and_before_particles(unspaced, typed, expected):
    assert found(typed) == list(expected)


@sqlite_only
def test_an_earlier_index_is_replaced_on_upgrade(transactional_db, stored):
    with connection.cursor() as cursor:
        for event in ("insert", "delete", "update"):
            cursor.execute(f"DROP TRIGGER corpus_comment_unindexed_{event}")
        cursor.execute("UPDATE corpus_comment SET text = 'Walkers' WHERE source_id = '2'")
        cursor.execute(
            "CREATE TRIGGER corpus_comment_search_update AFTER UPDATE ON corpus_comment "
            "BEGIN SELECT spaced_letters(new.text); END"
        )
    call_command("migrate", verbosity=0)
    assert (found("walkers"), found("cyclists")) == (["2"], [])
    assert Comment.objects.update(votes=1) == len(TEXTS)


@sqlite_only
def test_changes_made_by_another_program_are_indexed_at_the_next_start(transactional_db, stored):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as shell, shell:
        shell.execute("UPDATE corpus_comment SET text = 'Riders' WHERE source_id = '2'")
        shell.execute("UPDATE corpus_comment SET text = '码头 walkers' WHERE source_id = '2'")
    prepare_database()
    assert (found("码头 walkers"), found("cyclists OR riders")) == (["2"], [])


@sqlite_only
def test_forgetting_a_commenter_leaves_the_shards_of_others_alone(transactional_db, monkeypatch):
    monkeypatch.setattr(index, "_BATCHES_TO_REBUILD", 0)
    monkeypatch.setattr(index, "_PAGES_A_MERGE", 1)
    filler = [comment(f"c{n}", f"word{n} " * 40, author=f"R{n}") for n in range(3000)]
    hers = [comment("1", "quokkazump", author="Jane"), comment("2", "wombatzump")]
    store(article(comments=[*filler, *hers]))
    jane = Comment.objects.get(source_id="1").author
    Comment.objects.filter(source_id="2").update(author=jane)
    Comment.objects.filter(source_id__startswith="c1").delete()
    Comment.objects.filter(author=jane).delete()

    def shards():
        with connection.cursor() as cursor:
            names = index.indexes(connection)["corpus_comment"].shards
            return [str(cursor.execute(f"SELECT * FROM {n}_data").fetchall()) for n in names]

    before = shards()
    forget_deleted_text([jane])
    assert "zump" in "".join(before)
    assert "zump" not in "".join(shards())
    assert sum(map(str.__ne__, before, shards())) <= 2
    assert matching(Comment.objects.all(), "word*").count() == Comment.objects.count()
