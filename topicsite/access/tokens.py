"""API tokens. A token acts as its user, on the API only."""

import hashlib
import secrets

from django.contrib.auth.models import User

from topicsite.access.models import ApiToken
from topicsite.support.errors import UserError

_PREFIX = "topicsite_"


def issue_token(user: User, name: str) -> tuple[ApiToken, str]:
    """Return the stored row and the token itself, which cannot be shown again."""
    if not user.is_active:
        raise UserError(f"{user} is deactivated, so a token would not work.")
    token = _PREFIX + secrets.token_hex(32)
    return ApiToken.objects.create(user=user, name=name, digest=_digest(token)), token


def user_for_token(token: str) -> User | None:
    """The token's user, or None if it is unknown or revoked, or the user is deactivated."""
    return User.objects.filter(api_tokens__digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    # 256 random bits cannot be guessed, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
