"""All comments here are fictional and model-written."""

from datetime import UTC, datetime

import pytest

from scraping import records
from scraping.placeholders import is_placeholder
from topicsite.corpus.identity.outlets import outlet_named
from topicsite.corpus.models import Comment
from topicsite.corpus.storing.articles import store_articles
from topicsite.corpus.storing.comments import Counts

pytestmark = pytest.mark.django_db

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
REPLY = records.Comment("2", "The board never asked.", parent="1", author="Bo")


def store(*comments, source=""):
    thread = records.Thread(comments, source)
    article = records.Article(id="a", text="The ferry stops.", threads=(thread,))
    return store_articles(outlet_named("Ledger"), [article]).comments


def stored():
    return list(Comment.objects.order_by("pk").values_list("source_id", "parent_source_id", "text"))


@pytest.mark.parametrize(
    "notice",
    [
        "[deleted]",
        "[ Removed by Reddit ]",
        "This comment has been deleted",
        "This comment was removed by a moderator because it didn’t abide by our community "
        "standards. Replies may also be deleted. For more detail see our FAQs.",
        "Dieser Kommentar wurde vom Autor entfernt.",
        "Ce commentaire a été supprimé par l’auteur.",
        "Este comentario ha sido eliminado por el autor.",
        "Комментарий удалён модератором",
        "该评论已被删除",
    ],
)
def test_a_placeholder_keeps_its_place_without_words_or_author(notice):
    gone = records.Comment("1", notice, author="Ann")
    assert store(gone, REPLY) == Counts(new=2)
    assert store(gone, REPLY) == Counts(known=2)
    assert stored() == [("1", "", ""), ("2", "1", REPLY.text)]
    assert Comment.objects.get(source_id="1").author == ""


@pytest.mark.parametrize(
    "words",
    [
        "Deleted",
        "My comment was removed by a moderator.",
        "This comment has been deleted? Why?",
        "“This comment has been deleted”",
        "[deleted] is all that I see",
        "This comment was removed because they hate the truth.",
    ],
)
def test_a_reader_who_speaks_of_a_deletion_is_kept(words):
    assert not is_placeholder(words)


@pytest.mark.parametrize(("source", "when"), [("wordpress", None), ("", NOON)])
def test_a_placeholder_takes_a_stored_comments_words_until_they_return(source, when):
    said = records.Comment("1", "Keep the Sunday boat.", author="Ann", published=when)
    gone = records.Comment("1", "[removed]", author="[deleted]", published=when)
    store(said, source=source)
    assert store(gone, source=source) == Counts(changed=1)
    assert store(gone, source=source) == Counts(known=1)
    assert stored() == [("1", "", "")]
    store(said, source=source)
    assert stored() == [("1", "", said.text)]


def test_a_row_number_in_another_file_takes_no_words():
    store(records.Comment("1", "Keep the Sunday boat."))
    for _ in range(2):
        store(records.Comment("1", "[deleted]"))
    assert [text for *_, text in stored()] == ["Keep the Sunday boat.", ""]


def test_readers_whose_accounts_are_deleted_are_not_one_reader():
    store(records.Comment("1", "Keep the Sunday boat.", author="[deleted]"))
    assert Comment.objects.get().author == ""
