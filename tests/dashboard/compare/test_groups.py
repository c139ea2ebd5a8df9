import json
from dataclasses import replace

import lxml.html
import pytest
from django.core.management import call_command

from tests.dashboard.covered import words_on
from tests.subjects import publish
from topicsite.analysis.comparison import coverage_scores
from topicsite.analysis.scope import Scope, outlet_groups
from topicsite.corpus.models import OutletGroup
from topicsite.corpus.storing.outlets import delete_outlet, merge_outlet, save_group
from topicsite.dashboard.common.forms import requested_scope


@pytest.fixture
def outlets(db):
    names = "Ledger", "Lantern", "Gazette"
    return [publish(name, ferry=1, bank=size)[0].outlet_id for size, name in enumerate(names, 1)]


@pytest.fixture
def coast(outlets):
    return save_group("Coast", outlets[:2]).pk


def test_a_group_stands_for_its_outlets_and_stays_in_the_address(rf, outlets, coast):
    scope = requested_scope(rf.get(f"/?group={coast}&outlet={outlets[2]}"))
    assert scope == Scope(tuple(outlets))
    assert coverage_scores(scope).key == coverage_scores(Scope(tuple(outlets))).key
    assert scope.query == f"group={coast}&outlet={outlets[2]}&from=&to="
    assert "group" not in replace(scope, outlets=(outlets[0],)).query


def test_a_group_is_ticked_in_the_filters_instead_of_its_outlets(admin_client, coast):
    page = lxml.html.fromstring(admin_client.get("/articles/", {"group": coast}).text)
    assert page.xpath("//*[@class='picker']//input[@checked]/@name") == ["group"]


def test_the_api_and_exports_take_groups(admin_client, outlets, coast, capsys):
    listed = admin_client.get("/api/groups").json()["items"]
    assert listed == [{"pk": coast, "name": "Coast", "outlets": outlets[:2]}]
    assert admin_client.get("/api/articles", {"group": coast}).json()["count"] == 5
    call_command("outlet", "group", "coast", "Gazette", "Ledger")
    call_command("export", "articles", "--group", "COAST")
    exported = [json.loads(line)["outlet"] for line in capsys.readouterr().out.splitlines()]
    assert exported == ["Gazette"] * 4 + ["Ledger"] * 2


def test_a_merged_outlet_brings_its_groups_along(outlets, coast):
    merge_outlet(outlets[0], outlets[2], lambda *duplicate: None)
    assert [group.outlets for group in outlet_groups()] == [tuple(outlets[1:])]


def test_an_emptied_or_removed_group_never_means_all_outlets(admin_client, outlets, coast):
    delete_outlet(outlets[0])
    assert admin_client.get("/api/articles", {"group": coast}).json()["count"] == 3
    delete_outlet(outlets[1])
    assert "no outlets left" in admin_client.get("/articles/", {"group": coast}).text
    assert "have been deleted" in words_on(admin_client.get("/compare/groups/"))
    admin_client.post(f"/compare/groups/{coast}/remove/")
    assert "deleted" in admin_client.get("/api/articles", {"group": coast}).json()["detail"]


def test_a_form_sent_twice_makes_one_group_and_a_taken_name_is_refused(admin_client, outlets):
    for _ in range(2):
        sent = admin_client.post("/compare/groups/save/", {"name": "Coast", "outlet": outlets})
        assert sent.status_code == 302
    refused = admin_client.post("/compare/groups/save/", {"name": "coast", "outlet": outlets[0]})
    assert "already a group" in refused.text
    assert 'value="coast"' in refused.text
    changed = {"name": "Inland", "outlet": outlets[0], "group": OutletGroup.objects.get().pk}
    admin_client.post("/compare/groups/save/", changed)
    assert [group[1:] for group in outlet_groups()] == [("Inland", (outlets[0],))]


def test_words_limit_a_scope_to_matching_articles(rf, outlets):
    scope = requested_scope(rf.get("/?q=the+-loan"))
    texts = [f"{each.title} {each.text}" for each in Scope().articles()]
    assert scope.articles().count() == sum("loan" not in text for text in texts) < len(texts)
    assert requested_scope(rf.get(f"/?{scope.query}")) == scope != Scope()
