"""Users, their passwords and API tokens. There is no sign-up and no default password."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils.crypto import get_random_string

from topicsite.access import throttle
from topicsite.access.models import ApiToken
from topicsite.support.errors import UserError

ADMIN_NAME = "admin"
ROLES = ("reader", "staff", "admin")
NO_ADMIN_LEFT = "That would leave no admin who can sign in. Make another user an admin first."

_TOKEN_PREFIX = "topicsite_"
_UNAMBIGUOUS_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def add_user(username: str, role: str) -> str:
    """Return the new user's password."""
    password = _new_password()
    user = User(username=username, is_staff=role != "reader", is_superuser=role == "admin")
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise UserError(error.messages[0]) from error
    user.save()
    return password


def role_of(user: User) -> str:
    return "admin" if user.is_superuser else "staff" if user.is_staff else "reader"


def user_named(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    raise UserError(f"There is no user named {username!r}; `topicsite user list` shows who is.")


def first_admin() -> User | None:
    return User.objects.filter(is_superuser=True).order_by("-is_active", "pk").first()


def has_admin_besides(users: Iterable[User]) -> bool:
    admins = User.objects.filter(is_superuser=True, is_staff=True, is_active=True)
    others = admins.exclude(pk__in=[user.pk for user in users])
    return others.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def create_admin() -> tuple[str, str]:
    """Return the name and password of a new admin."""
    username, number = ADMIN_NAME, 1
    while User.objects.filter(username=username).exists():
        number += 1
        username = f"{ADMIN_NAME}{number}"
    return username, add_user(username, "admin")


def reset_admin() -> tuple[str, str]:
    """Return the admin's name and a new password, whatever state the account was in."""
    admin = first_admin()
    if admin is None:
        return create_admin()
    admin.is_active = admin.is_staff = True
    return admin.username, reset_password(admin)


def reset_password(user: User) -> str:
    """Return a new password. The user's sessions end, as they are bound to the old one."""
    password = _new_password()
    user.set_password(password)
    user.save()
    return password


@receiver(pre_save, sender=User)
def _on_account_change(instance: User, using: str, **_: Any) -> None:
    """A signal, because Django's own forms save users too."""
    stored = User.objects.using(using).filter(pk=instance.pk).first()
    if stored is None:
        return
    is_toggled = stored.is_active != instance.is_active
    if is_toggled or stored.password != instance.password:
        throttle.reset_for_user(instance.username)
    if is_toggled:
        # Django only ignores an inactive user's sessions. They end on activation as well, since
        # a sign-in may have been under way at the deactivation.
        ApiToken.objects.filter(user=instance).delete()
        for session in Session.objects.all():
            if session.get_decoded().get(SESSION_KEY) == str(instance.pk):
                session.delete()


def describe_sign_in(username: str, password: str) -> str:
    return f"  Username: {username}\n  Password: {password}"


def _new_password() -> str:
    return "-".join(get_random_string(5, _UNAMBIGUOUS_CHARACTERS) for _ in range(4))


def issue_token(user: User, name: str, for_feed: bool = False) -> tuple[ApiToken, str]:
    """Return the stored row and the token itself, which cannot be shown again."""
    if not user.is_active:
        raise UserError(f"{user} is deactivated, so a token would not work.")
    token = _TOKEN_PREFIX + secrets.token_hex(32)
    digest = _token_digest(token)
    return user.api_tokens.create(name=name, digest=digest, is_for_feed=for_feed), token


@transaction.atomic
def issue_feed_token(user: User) -> str | None:
    """None if the user has one already."""
    User.objects.select_for_update().get(pk=user.pk)  # Two clicks take turns.
    if user.api_tokens.filter(is_for_feed=True).exists():
        return None
    return issue_token(user, "Digest feed", for_feed=True)[1]


def user_for_token(token: str, for_feed: bool = False) -> User | None:
    """The token's user, or None if it is unknown or revoked, or the user is deactivated."""
    tokens = ApiToken.objects.filter(digest=_token_digest(token), is_for_feed=for_feed)
    return User.objects.filter(api_tokens__in=tokens, is_active=True).first()


def _token_digest(token: str) -> str:
    # 256 random bits cannot be guessed, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
