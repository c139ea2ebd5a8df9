"""Walks every URL that the site has, in every role."""

import re
import uuid

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from tests import factories
from tests.access import rules
from tests.access.rules import Role
from topicsite.access.accounts import issue_token
from topicsite.jobs.queue import enqueue

pytestmark = pytest.mark.django_db(transaction=True, reset_sequences=True)


def every_url(patterns=None, route="", namespace=""):
    """Yields (name, path). Each parameter is 1, the key of the records made below."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        whole = route + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from every_url(pattern.url_patterns, whole, inner)
        else:
            whole = re.sub(r"\^?\(\?P<app_label>.*\)", "corpus", whole)
            whole = re.sub(r"\(\?P<url>.*\)", "unknown", whole).removesuffix("$")
            whole = re.sub(r"<uuid:\w+>", str(uuid.UUID(int=1)), whole)
            yield namespace + (pattern.name or ""), "/" + re.sub(r"<[^>]+>", "1", whole)


def rule_for(name):
    return rules.UNNAMED_IN_THE_ADMIN if name == "admin:" else rules.RULES[name]


@pytest.fixture
def users():
    factories.store(factories.article(comments=[factories.comment()]))
    enqueue("analyze")
    users = {
        Role.READER: User.objects.create_user("reader"),
        Role.STAFF: User.objects.create_user("staff", is_staff=True),
        Role.ADMIN: User.objects.create_superuser("admin"),
    }
    issue_token(users[Role.READER], "site")
    return users


def is_turned_away(response):
    sign_in = response.get("Location", "").startswith("/account/sign-in/")
    return sign_in or response.status_code in (401, 403)


def test_every_url_has_a_rule_and_every_rule_a_url():
    assert {name for name, _ in every_url()} - {"admin:"} == set(rules.RULES)
    for name, path in every_url():
        assert name == "admin:" or resolve(path).view_name == name


@pytest.mark.parametrize(
    ("role", "public"),
    [(role, False) for role in Role if role != Role.NOBODY] + [(Role.ANONYMOUS, True)],
    ids=["anonymous", "reader", "staff", "admin", "anonymous on a public site"],
)
def test_each_role_may_do_just_what_its_rules_say(client, settings, users, role, public):
    settings.PUBLIC = public
    wrong = []
    for name, path in every_url():
        rule = rule_for(name)
        for method, least in zip(("GET", "POST"), rule, strict=True):
            if role in users and "_auth_user_id" not in client.session:
                client.force_login(users[role])
            response = client.generic(method, path)
            is_public = public and least == Role.READER and rule != rules.OWN_ACCOUNT
            may = role >= least or is_public
            if may == is_turned_away(response) and response.status_code != 405:
                wrong.append((method, name, response.status_code))
            assert "default-src 'self'" in response["Content-Security-Policy"]
            assert response["X-Content-Type-Options"] == "nosniff"
    assert wrong == []


def test_no_url_takes_a_post_without_a_csrf_token_even_from_the_admin(users):
    client = Client(enforce_csrf_checks=True)
    client.force_login(users[Role.ADMIN])
    assert [name for name, path in every_url() if not is_turned_away(client.post(path))] == []


def test_a_token_opens_the_whole_api_and_a_wrong_one_none_of_it(client, settings, users):
    _, token = issue_token(users[Role.READER], "site")
    settings.PUBLIC = True
    for name, path in every_url():
        for method in ("GET", "POST") if rule_for(name) == rules.API else ():
            right = client.generic(method, path, headers={"Authorization": f"Bearer {token}"})
            wrong = client.generic(method, path, headers={"Authorization": "Bearer wrong"})
            assert (is_turned_away(right), wrong.status_code) == (False, 401)


def test_an_expired_session_sends_the_whole_page_to_sign_in_not_a_fragment(client):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/articles/1/?comment=2"}
    response = client.get("/articles/1/panel/", headers=headers)
    assert response["HX-Redirect"] == "/account/sign-in/?next=/articles/1/%3Fcomment%3D2"
