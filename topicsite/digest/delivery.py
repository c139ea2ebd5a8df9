"""Sends editions through Apprise, each at most once to each destination."""

import hashlib
import logging
import time
from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from topicsite.digest.editions import digest_of
from topicsite.digest.models import Delivery, Edition
from topicsite.digest.text import as_markdown, title_of
from topicsite.support.errors import UserError
from topicsite.support.logs import redact
from topicsite.support.snapshot import snapshot

if TYPE_CHECKING:
    from apprise import NotifyBase

RETRY_PAUSE = timedelta(hours=1)
_RETRIED_FOR = timedelta(days=3)
_SECONDS_TO_ANSWER = 30

# Its warnings can hold parts of an address, and its failures are reported as a job's.
logging.getLogger("apprise").propagate = False


def undelivered(pause: timedelta = timedelta()) -> Iterator[tuple[Edition, int]]:
    """With the destination's place in the settings: the latest edition, and any refused lately."""
    now = timezone.now()
    editions = list(Edition.objects.filter(time__gt=now - _RETRIED_FOR).defer("contents"))
    places = {_hashed(url): place for place, url in enumerate(settings.DIGEST_URLS)}
    for edition in reversed(editions):
        tried = {each.destination: each for each in edition.deliveries.all()}
        # An address that has gone may be one of today's, before an edit.
        was_edited = any(not tried[key].was_refused for key in tried.keys() - places.keys())
        for key, place in places.items():
            if key in tried:
                is_due = tried[key].was_refused and tried[key].tried_at <= now - pause
            else:
                is_due = edition is editions[0] and not was_edited
            if is_due:
                yield edition, place


def send_editions() -> int:
    """Gives the number of messages sent. A destination that fails holds back no other."""
    sent, problems = 0, {}
    for edition, place in list(undelivered()):
        try:
            sent += _send(edition, settings.DIGEST_URLS[place])
        except UserError as error:
            problems[place] = f"Address {place + 1} of TOPICSITE_DIGEST_URLS {error}"
    if problems:
        raise UserError(" ".join(problems.values()))
    return sent


def _send(edition: Edition, url: str) -> bool:
    from apprise import Apprise, NotifyFormat

    with snapshot():
        digest = digest_of(edition)
        body = as_markdown(digest, settings.SITE_URL) if digest else ""
    if not (delivery := _claim(edition, url)):
        return False
    if not (service := _service(url)):
        delivery.was_refused = True
        delivery.save()
        raise UserError("is not one that Apprise knows.")
    if not body:
        return False

    started = time.monotonic()
    notifier = Apprise(service)
    with notifier.notify(body, title_of(edition.time), body_format=NotifyFormat.MARKDOWN) as result:
        if result:
            return True
    # Apprise does not say how far it got. After a wait for the answer, or with several recipients
    # or parts, something may have arrived.
    has_waited = time.monotonic() - started >= min(service.request_timeout)
    may_be_split = 2 * len(body) > service.body_maxlen  # As HTML it is longer.
    if has_waited or may_be_split or len(service) > 1:
        raise UserError(
            f"({service.service_name}) did not confirm the digest. Since it may have arrived, "
            "it is not sent again."
        )
    delivery.was_refused = True
    delivery.save()
    raise UserError(
        f"({service.service_name}) refused the digest or could not be reached. "
        "It is tried again each hour."
    )


def _service(url: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset, OverflowMode

    # No logo, which a recipient's program would fetch from Apprise's own site.
    asset = AppriseAsset(
        app_id="Topicsite", app_desc="Topicsite", image_url_mask="", image_url_logo=""
    )
    if service := Apprise.instantiate(url, asset=asset):
        service.socket_read_timeout = max(service.socket_read_timeout, _SECONDS_TO_ANSWER)
        if service.overflow_mode == OverflowMode.UPSTREAM:  # A chat would refuse a long message.
            service.overflow_mode = OverflowMode.SPLIT
    return service


@transaction.atomic
def _claim(edition: Edition, url: str) -> Delivery | None:
    """None if it has been sent, or another process is sending it."""
    deliveries = Delivery.objects.select_for_update()
    delivery, is_new = deliveries.get_or_create(edition=edition, destination=_hashed(url))
    if not (is_new or delivery.was_refused):
        return None
    delivery.was_refused, delivery.tried_at = False, timezone.now()
    delivery.save()
    return delivery


def _hashed(url: str) -> str:
    """Without the password, which a hash would let someone with a backup guess."""
    return hashlib.sha256(redact(url).encode()).hexdigest()
