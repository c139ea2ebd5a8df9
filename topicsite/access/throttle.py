"""The sign-in rate limit. It is kept in the database, so it holds across restarts and servers."""

import ipaddress
from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from topicsite.access.models import SignInAttempt

WINDOW = timedelta(minutes=15)
MAX_FAILURES_PER_NAME = 5
MAX_FAILURES = 20


def allow_attempt(address: str, username: str) -> bool:
    """Count an attempt, or return False if this address has failed too often.

    Limits are by address, so that a stranger's guesses cannot lock a user out.
    """
    SignInAttempt.objects.filter(made_at__lt=timezone.now() - WINDOW).delete()
    # Counted before the password is checked, so that guesses sent together cannot all get in.
    attempt = SignInAttempt.objects.create(address=_address(address), username=_digest(username))
    recent = SignInAttempt.objects.filter(address=attempt.address)
    for_this_name = recent.filter(username=attempt.username)
    if recent.count() > MAX_FAILURES or for_this_name.count() > MAX_FAILURES_PER_NAME:
        attempt.delete()
        return False
    return True


def reset(address: str, username: str) -> None:
    """After a sign-in. Failures for other names stay, or one account would reset the limit."""
    SignInAttempt.objects.filter(address=_address(address), username=_digest(username)).delete()


def reset_for_user(username: str) -> None:
    SignInAttempt.objects.filter(username=_digest(username)).delete()


def _address(address: str) -> str:
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return _digest(address)
    # One IPv6 customer has a whole /64.
    return _digest(str(parsed.ipv4_mapped or ipaddress.ip_network((parsed, 64), strict=False)))


def _digest(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()
