import feedparser
import pytest
from django.contrib.auth.models import User
from django.test import Client
from lxml import html

from tests.dashboard.labelled import parsed, texts
from tests.digest.news import HOSTILE, add_comment, ago, remarks, thread
from topicsite.access.accounts import issue_token
from topicsite.corpus.models import ScrapeReport
from topicsite.digest import editions

pytestmark = pytest.mark.django_db(transaction=True)


def subscribe(client):
    return texts(parsed(client.post("/digest/subscribe/")), "#feed-address")


def entries(address):
    feed = feedparser.parse(Client().get(address).content, sanitize_html=False)
    assert (feed.version, feed.bozo) == ("atom10", False)
    return {each.id: html.fromstring(each.summary) for each in feed.entries}


def test_a_feed_has_an_entry_an_edition_and_loses_a_comment_that_is_deleted(admin_client):
    article = thread("a", remarks(6, ago(hours=1)))
    comment = add_comment(article, "Why on Sundays?\x0b", ago(hours=1), "question")
    [address] = subscribe(admin_client)
    [(first, entry)] = entries(address).items()
    assert "Why on Sundays?" in entry.text_content()

    editions.publish()
    add_comment(article, "And the night boat?", ago(hours=1), "question")
    editions.publish()
    comment.delete()
    newest, oldest = entries(address).values()
    assert list(entries(address))[1] == first
    assert "night boat" in newest.text_content() and "Sundays" not in oldest.text_content()


def test_readers_text_is_no_link_or_markup_in_the_feed(admin_client):
    add_comment(thread("a", [], title=HOSTILE), HOSTILE, ago(hours=1), "question")
    [entry] = entries(*subscribe(admin_client)).values()
    assert "everyone" in entry.text_content()
    assert {each.tag for each in entry.iter()} <= {"div", "p", "h2", "ul", "li", "a"}
    assert all(link.startswith("http://testserver/") for link in entry.xpath("//@href"))


def test_an_address_is_made_once_opens_only_the_feed_and_can_be_revoked(
    admin_client, admin_user, settings
):
    [address] = subscribe(admin_client)
    assert subscribe(admin_client) == []
    bearer = {"Authorization": f"Bearer {address.partition('=')[2]}"}
    assert Client().get("/api/outlets", headers=bearer).status_code == 401
    assert Client().get(address).status_code == 200

    admin_client.post("/digest/subscribe/", {"revoke": ""})
    settings.PUBLIC = True
    for other in (
        address,
        "/digest/feed/",
        f"/digest/feed/?token={issue_token(admin_user, 'x')[1]}",
    ):
        assert Client().get(other).status_code == 404


def test_only_staffs_feed_names_failing_sources_and_a_deactivated_users_stops(admin_client, client):
    ScrapeReport.objects.create(outlet=thread("a", []).outlet, problem="It is down.")
    client.force_login(reader := User.objects.create_user("reader"))
    [of_staff], [of_reader] = subscribe(admin_client), subscribe(client)
    assert (len(entries(of_staff)), len(entries(of_reader))) == (1, 0)
    reader.is_active = False
    reader.save()
    assert Client().get(of_reader).status_code == 404
