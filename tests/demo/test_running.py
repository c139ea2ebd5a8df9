import os
import socket
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User

from topicsite.analysis.models.linking import Hotspot
from topicsite.corpus.crawling.scrapes import scrape_outlets
from topicsite.corpus.models import Article, Comment, Outlet
from topicsite.demo.running import admin_sign_in, sample_newsroom
from topicsite.demo.sample import sample_outlets
from topicsite.environment import enter_demo
from topicsite.support.errors import UserError
from topicsite.support.progress import silent


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, settings, tmp_path):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    settings.DATA_DIR = tmp_path
    settings.FETCH_UNTHROTTLED = []


def assert_corpus_is(outlets):
    articles = [article for outlet in outlets for article in outlet.articles]
    stored = Article.objects.values_list("outlet__name", "title", "byline", "published", "text")
    assert sorted(stored) == sorted(
        (a.outlet, a.title, a.byline, a.published, a.text) for a in articles
    )
    stored = Comment.objects.values_list("source_id", "parent_source_id", "published", "text")
    comments = [comment for article in articles for comment in article.threads[0].comments]
    assert sorted(stored) == sorted((c.id, c.parent or "", c.published, c.text) for c in comments)


def test_the_demo_keeps_away_from_a_real_installation(tmp_path):
    os.environ |= {"TOPICSITE_DATA_DIR": str(tmp_path), "TOPICSITE_DATABASE_URL": "postgres://x"}
    enter_demo()
    assert os.environ["TOPICSITE_DATA_DIR"] == str(tmp_path / "demo")
    assert "TOPICSITE_DATABASE_URL" not in os.environ


def test_a_restart_shows_the_same_password_and_signs_nobody_out(client, db):
    printed = admin_sign_in()
    assert client.login(username="admin", password=printed.split()[-1])
    assert admin_sign_in() == printed
    assert client.get("/admin/").status_code == 200


def test_a_restart_keeps_a_password_that_the_user_chose(client, db):
    admin_sign_in()
    admin = User.objects.get()
    admin.set_password("my own")
    admin.save()
    assert "the password that you set" in admin_sign_in()
    assert client.login(username="admin", password="my own")


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_demo_scrapes_once_and_a_rescrape_brings_the_rest_even_on_another_port():
    with sample_newsroom(silent) as sites:
        assert_corpus_is(sample_outlets(held_back=False))
        assert Hotspot.objects.filter(
            sentence__text__contains="test was cancelled", rank=1
        ).exists()
        first_homes = sites.homes
        with pytest.raises(UserError, match="running already"), sample_newsroom(silent):
            pass

    old_home = first_homes["The Kelmouth Lantern"]
    stages = []
    with (
        socket.create_server(("127.0.0.1", urlsplit(old_home).port)),
        sample_newsroom(lambda stage, done, total: stages.append(stage)) as sites,
    ):
        assert stages == []
        assert len(set(first_homes.values()) - set(sites.homes.values())) == 1
        reports = scrape_outlets(Outlet.objects.all())
    assert [(report.new, report.failed) for report in reports] == [(1, 0)] * 4
    assert_corpus_is(sample_outlets())
    assert not Comment.objects.filter(url__startswith=old_home).exists()
