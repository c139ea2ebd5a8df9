from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db.models import F

from topicsite.access import accounts, throttle
from topicsite.access.models import SignInAttempt
from topicsite.support.errors import UserError


@pytest.fixture
def password(db):
    return accounts.add_user("ada", "admin")


@pytest.fixture
def sign_in(client):
    def sign_in(username, password, address="203.0.113.1", path="/account/sign-in/", **extra):
        fields = {"username": username, "password": password}
        return client.post(path, fields, REMOTE_ADDR=address, **extra)

    return sign_in


def fail(sign_in, times=throttle.MAX_FAILURES_PER_NAME, **options):
    assert {sign_in("ada", "wrong", **options).status_code for _ in range(times)} == {200}


def test_after_five_failures_even_the_right_password_waits(sign_in, password):
    fail(sign_in)
    refused = sign_in("ada", password)
    assert refused.status_code == 429
    assert "Too many failed attempts" in refused.text

    SignInAttempt.objects.update(made_at=F("made_at") - throttle.WINDOW - timedelta(seconds=1))
    assert sign_in("ada", password).status_code == 302


def test_a_strangers_guesses_do_not_lock_the_user_out(sign_in, password):
    fail(sign_in)
    assert sign_in("ada", password, address="203.0.113.2").status_code == 302


def test_a_forwarded_header_does_not_make_a_new_visitor(sign_in, password):
    fail(sign_in)
    assert sign_in("ada", password, headers={"X-Forwarded-For": "198.51.100.7"}).status_code == 429


def test_one_ipv6_network_is_one_visitor(sign_in, password):
    fail(sign_in, address="2001:db8::1")
    assert sign_in("ada", password, address="2001:db8::2").status_code == 429


def test_trying_many_names_is_limited_even_between_good_sign_ins(sign_in, password):
    for number in range(throttle.MAX_FAILURES):
        assert sign_in("ada", password).status_code == 302
        sign_in(f"guess{number}", "wrong")
    assert sign_in("another", "wrong").status_code == 429


def test_neither_addresses_nor_typed_names_are_stored(sign_in, password):
    sign_in("typed-by-mistake", "wrong")
    stored = str(list(SignInAttempt.objects.values()))
    assert "made_at" in stored
    assert "typed" not in stored and "203.0.113" not in stored


def test_the_admins_own_form_is_no_way_round_the_limit(client, sign_in, password):
    sign_in("ada", password, path="/admin/login/")
    assert "_auth_user_id" not in client.session


def test_signing_in_never_leads_to_another_site(sign_in, password):
    answer = sign_in("ada", password, path="/account/sign-in/?next=https://elsewhere.example/")
    assert answer["Location"] == "/"


def test_resetting_the_admins_password_lifts_the_limit_and_ends_sessions(client, sign_in, password):
    sign_in("ada", password)
    fail(sign_in)
    printed = StringIO()
    call_command("password", stdout=printed)
    assert client.get("/admin/").status_code == 302
    assert authenticate(username="ada", password=password) is None
    assert sign_in("ada", printed.getvalue().split()[-1]).status_code == 302


def test_a_reader_named_admin_is_not_promoted_when_an_admin_is_made(db):
    accounts.add_user("admin", "reader")
    username, password = accounts.reset_admin()
    assert authenticate(username=username, password=password).is_superuser
    assert not User.objects.get(username="admin").is_staff


def test_a_reader_changes_their_own_password(client, sign_in, db):
    old, new = accounts.add_user("bo", "reader"), "a long and unusual one"
    sign_in("bo", old)
    fields = {"old_password": old, "new_password1": new, "new_password2": new}
    assert client.post("/account/password/", fields).status_code == 302
    assert authenticate(username="bo", password=new)


def test_a_name_that_is_taken_or_unknown_gets_a_sentence(password):
    with pytest.raises(UserError, match="already exists"):
        call_command("user", "add", "ada")
    with pytest.raises(UserError, match="no user named 'bo'"):
        call_command("password", "bo")
