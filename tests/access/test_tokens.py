import re
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from topicsite.access.accounts import issue_token, user_for_token
from topicsite.access.models import ApiToken
from topicsite.support.errors import UserError


@pytest.fixture
def user(db):
    return User.objects.create_user("bo", is_staff=True)


def test_a_token_works_until_it_is_revoked_and_is_never_stored(user):
    printed = StringIO()
    call_command("token", "issue", "bo", stdout=printed)
    token = printed.getvalue().strip()
    assert user_for_token(token) == user
    assert user_for_token(token[:-1]) is None
    assert token[-20:] not in str(ApiToken.objects.values().get())

    call_command("token", "revoke", ApiToken.objects.get().pk)
    assert user_for_token(token) is None


def test_a_deactivated_users_token_stops_working(user):
    _, token = issue_token(user, "site")
    User.objects.update(is_active=False)
    assert user_for_token(token) is None


def test_a_token_opens_no_page(client, user):
    _, token = issue_token(user, "site")
    for path in ("/admin/", "/account/password/"):
        assert client.get(path, headers={"Authorization": f"Bearer {token}"}).status_code == 302


def test_the_admin_shows_a_new_token_once(admin_client, user):
    page = admin_client.post("/admin/access/apitoken/add/", {"user": user.pk, "name": "site"})
    token = re.search(r"<pre>(.+)</pre>", page.text)[1]
    assert user_for_token(token) == user
    again = admin_client.get(f"/admin/access/apitoken/{ApiToken.objects.get().pk}/change/")
    assert again.status_code == 200
    assert token not in again.text


def test_reloading_the_new_token_makes_no_second_one(admin_client, user):
    fields = {"user": user.pk, "name": "site"}
    pages = [admin_client.post("/admin/access/apitoken/add/", fields) for _ in range(2)]
    assert "already has a token of this name" in pages[1].text
    assert ApiToken.objects.count() == 1


def test_a_deactivated_user_is_issued_no_token(user):
    User.objects.update(is_active=False)
    with pytest.raises(UserError, match="bo is deactivated"):
        call_command("token", "issue", "bo")
