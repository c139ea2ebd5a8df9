"""Commenters' names never reach the database."""

import hmac
import re
import secrets

from topicsite.corpus.models import Outlet, PseudonymSalt

_PSEUDONYM = re.compile(r"reader-[0-9a-f]{12}")


class Pseudonyms:
    """Names to pseudonyms for one outlet: the same name elsewhere is likely someone else."""

    def __init__(self, outlet: Outlet) -> None:
        salt, _ = PseudonymSalt.objects.get_or_create(pk=1, defaults={"value": secrets.token_hex()})
        self._key = f"{salt.value}\n{outlet.name}".encode()

    def of(self, name: str) -> str:
        name = name.strip()
        # A pseudonym stays as it is, so that importing an export changes nothing.
        if not name or _PSEUDONYM.fullmatch(name):
            return name
        return "reader-" + hmac.digest(self._key, name.encode(), "sha256").hex()[:12]
