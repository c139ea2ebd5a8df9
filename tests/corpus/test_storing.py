import sys
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from scraping.records import Thread
from tests.factories import FERRY, QUOTING, article, comment, store, store_thread
from topicsite.corpus.identity.outlets import outlet_named
from topicsite.corpus.models import Article, Comment, Sentence
from topicsite.corpus.storing.articles import store_articles, store_in_outlets
from topicsite.corpus.storing.erasure import erase_commenter

pytestmark = pytest.mark.django_db

MEETING = FERRY.rpartition(". ")[2]
any_text = st.text(st.characters(), max_size=60)
times = st.none() | st.dates(date(1990, 1, 1)) | st.datetimes(datetime(1990, 1, 1))
comments = st.builds(
    comment,
    id=st.sampled_from("abc"),
    text=any_text,
    parent=st.none() | st.sampled_from("abz"),
    author=any_text,
    published=times,
    votes=st.none() | st.integers(),
)


def ids(stored):
    return sorted(stored.comments.values_list("source_id", flat=True))


@given(id=st.sampled_from(["", "a1"]), title=any_text, published=times, thread=st.lists(comments))
def test_storing_a_record_again_writes_nothing(id, title, published, thread):
    record = article(id, thread, title=title, published=published)
    with transaction.atomic():
        store(record)
        with CaptureQueriesContext(connection) as queries:
            again = store_articles(outlet_named("ledger.example"), [record])
        transaction.set_rollback(True)
    assert (again.articles.known, again.comments.known) == (1, len({c.id for c in thread}))
    assert not [q for q in queries if q["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


def test_variants_of_a_url_are_one_article():
    first = store(article("", url="https://www.ledger.example/ferry?utm_source=feed"))
    assert store(article("", url="http://ledger.example/ferry#comments")) == first


def test_a_file_gives_its_id_to_the_article_that_was_scraped_from_the_same_url():
    scraped = store(article("", url="https://ledger.example/ferry"))
    assert store(article("77", url="https://ledger.example/ferry")) == scraped
    assert store(article("78", url="https://ledger.example/ferry")) != scraped


def test_a_source_that_says_less_erases_nothing():
    store(article(comments=[comment(parent="c0", votes=3, published=date(2026, 3, 2))]))
    stored = store(article(comments=[comment()], title="", text="", published=date(2026, 3, 1)))
    assert (stored.text, stored.published.hour, stored.revision) == (FERRY, 9, 2)
    kept = stored.comments.get()
    assert (kept.parent_source_id, kept.votes, kept.published_as_given) == (
        "c0",
        3,
        date(2026, 3, 2),
    )


@pytest.mark.parametrize(
    "provided",
    [
        date(2026, 3, 1),
        datetime(2026, 3, 1, 23, 30),
        datetime(2026, 3, 1, 23, 30, tzinfo=UTC),
        datetime(2026, 3, 1, 23, 30, tzinfo=timezone(timedelta(hours=-5))),
    ],
)
def test_a_time_comes_back_as_it_was_given_and_counts_for_its_own_day(provided):
    stored = store(article(published=provided))
    assert stored.published_as_given.isoformat() == provided.isoformat()
    assert stored.day == date(2026, 3, 1)


def test_only_a_complete_thread_removes_comments_and_only_those_of_its_source():
    stored = store(article(comments=[comment("from-file", "Too dear.")]))
    store_thread(stored, Thread((comment("1"), comment("2")), "wordpress", complete=True))
    store_thread(stored, Thread((comment("1"),), "wordpress"))
    assert ids(stored) == ["1", "2", "from-file"]
    assert store_thread(stored, Thread((comment("1"),), "wordpress", complete=True)).removed == 1
    assert ids(stored) == ["1", "from-file"]
    assert Article.objects.get().comment_count == 2


def test_an_edit_calls_for_analysis_but_a_vote_does_not():
    before = store(article(comments=[comment(votes=1)])).revision
    assert store(article(comments=[comment(votes=2)])).revision == before
    assert store(article(comments=[comment(text=f"{QUOTING} Edit: typo.")])).revision > before
    assert Comment.objects.count() == 1


def test_a_second_file_that_reuses_row_numbers_as_ids_overwrites_nothing():
    store(article(comments=[comment("1", "Too dear.", author="Ada")]))
    second = [comment("1", "Too slow.", author="Bo"), comment("2", "Agreed.", parent="1")]
    store(article(comments=second))
    stored = {each.text: each for each in store(article(comments=second)).comments.all()}
    assert (set(stored), Comment.objects.count()) == ({"Too dear.", "Too slow.", "Agreed."}, 3)
    assert stored["Agreed."].parent_source_id == stored["Too slow."].source_id


def test_sentences_that_survive_an_edit_keep_their_rows():
    before = {s.text: s.pk for s in store(article()).sentences.all()}
    edited = "Updated at noon.\n\n" + FERRY.replace(MEETING, "Nobody would comment.")
    after = list(store(article(text=edited)).sentences.all())
    assert [before.get(s.text) == s.pk for s in after] == [False, True, True, True, False]
    assert [s.paragraph for s in after] == [0, 1, 1, 2, 2]


def test_names_become_pseudonyms_that_differ_between_outlets():
    thread = [comment("1", author="Ada Quill"), comment("2", author="Ada Quill")]
    here = {c.author for c in store(article(comments=thread)).comments.all()}
    there = {c.author for c in store(article(comments=thread), "post.example").comments.all()}
    assert len(here) == len(there) == 1
    assert here != there
    assert "Ada" not in str(list(Comment.objects.values()))


def test_an_erased_commenter_does_not_come_back():
    record = article(comments=[comment("1", author="Ada"), comment("2", author="Bo", parent="1")])
    assert erase_commenter(store(record).comments.get(source_id="1").author) == 1
    assert ids(store(record)) == ["2"]


def test_only_web_addresses_are_stored_as_links():
    stored = store(article(url="javascript:alert(1)", comments=[comment(url="data:text/html,x")]))
    assert stored.url == stored.comments.get().url == ""


arrivals = st.tuples(
    st.sampled_from(["Ledger", "Gazette"]),
    st.builds(
        article,
        id=st.sampled_from(["a1", "a2"]),
        comments=st.lists(comments, max_size=3),
        text=st.sampled_from([FERRY, f"{FERRY} The pier is to be painted."]),
    ),
)


@given(st.lists(arrivals, max_size=4))
def test_records_stored_together_give_what_they_give_one_by_one(arriving):
    def outcome(parts):
        with transaction.atomic():
            for part in parts:
                store_in_outlets([(outlet_named(name), record) for name, record in part])
            where = ["article__outlet__name", "article__source_id"]
            found = (
                Article.objects.values_list("source_id", "text", "revision", "comment_count"),
                Sentence.objects.values_list(*where, "number", "text"),
                Comment.objects.values_list(*where, "source_id", "parent_source_id", "text"),
            )
            rows = list(map(sorted, found))
            transaction.set_rollback(True)
        return rows

    assert outcome([arriving]) == outcome([each] for each in arriving)


def test_the_queries_for_new_articles_do_not_grow_with_their_number_or_their_outlets():
    def queries(numbers):
        arriving = [(outlet_named(f"Paper {n}"), article(f"a{n}", [comment()])) for n in numbers]
        with CaptureQueriesContext(connection) as made:
            store_in_outlets(arriving)
        return len(made)

    store(article(comments=[comment(author="Jane Doe")], text=MEETING))
    erase_commenter(Comment.objects.get().author)
    assert queries(range(2, 4)) == queries(range(4, 40))


def test_plain_english_does_not_load_the_language_classifier(monkeypatch):
    monkeypatch.setitem(sys.modules, "py3langid", None)
    names = "Ferry, Pier, Harbour, Lighthouse, Quay, Slipway, Boathouse, Breakwater. " * 3
    arriving = [article(f"a{n}", text=f"{names}\n\n{FERRY * 3}") for n in range(2)]
    store_articles(outlet_named("Ledger"), [*arriving, article("a3", text="", title="")])
    assert {each.language for each in Article.objects.all()} == {"en"}
