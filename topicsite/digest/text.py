"""The digest as Markdown, which the command prints and the feed and the messages are made from."""

import re
from datetime import datetime

from django.conf import settings
from django.template.loader import render_to_string

from topicsite.queries.digest import Digest


def title_of(made: datetime) -> str:
    day = made.astimezone(settings.DIGEST_AT.tzinfo)
    return f"Topicsite digest, {day:%A} {day.day} {day:%B %Y}"


def as_markdown(digest: Digest, site_url: str) -> str:
    """Without the site's address it has no links."""
    context = {"digest": digest, "site": site_url, "zone": settings.DIGEST_AT.tzinfo}
    return re.sub(r"\n{3,}", "\n\n", render_to_string("digest/digest.md", context)).strip()
