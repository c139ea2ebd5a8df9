import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from scraping.records import Thread
from tests.factories import article, comment, store, store_thread
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import install_index, matching, search

pytestmark = pytest.mark.django_db

TEXTS = ["The night ferry is late", "Ferry after ferry, all night", "Cyclists"]


@pytest.fixture
def stored():
    return store(article(comments=[comment(str(n), text) for n, text in enumerate(TEXTS)]))


def found(typed):
    return [each.source_id for each in search(Comment.objects.all(), typed).records]


def test_words_match_in_any_form_and_the_best_comes_first(stored):
    assert found("FERRIES") == ["1", "0"]
    assert found("cyclist") == ["2"]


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


@given(st.lists(st.sampled_from([*"\"'*^:(){}-+\\%\0 ", "NEAR", "OR", "NOT", "text"])))
def test_operators_are_only_text(pieces):
    assert found("".join(pieces)) == []


@pytest.fixture
def unspaced():
    """Fictional and model-written."""
    texts = [
        "新码头工人说iPhone太贵，渡轮停航。",
        "号码，头一个。渡轮",
        "도서관에서 국민연금을 말했다",
        "図書館のワクチン接種",
        "ข้าวแพงมาก",
        "ข่าวดี",
        "的" * 20_000 + "疫苗",
    ]
    store(article(comments=[comment(str(n), text) for n, text in enumerate(texts)]))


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


def test_an_index_without_spaced_letters_is_made_again(unspaced):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL computes its index from the table.")
    with connection.cursor() as cursor:
        index = "corpus_comment_search"
        cursor.execute(f"INSERT INTO {index} ({index}) VALUES ('delete-all')")
        cursor.execute(f"DROP TRIGGER {index}_insert")
        cursor.execute(
            f"CREATE TRIGGER {index}_insert AFTER INSERT ON corpus_comment "
            f"BEGIN INSERT INTO {index} (rowid, text) VALUES (new.id, new.text); END"
        )
    install_index("default")
    assert found("码头") == ["0"]
