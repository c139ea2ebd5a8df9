"""The job that makes each day's edition and sends it."""

from datetime import timedelta

from django.conf import settings

from topicsite.access.models import ApiToken
from topicsite.jobs.queue import enqueue_unless_recent
from topicsite.jobs.registry import INTAKE, periodic, task
from topicsite.jobs.runner import Attempt


# Like a scrape, it waits on other servers.
@task("Digest", queue=INTAKE)
def send_digest(attempt: Attempt) -> str:
    from topicsite.digest import delivery, editions

    if editions.is_due():
        editions.publish()
    return f"messages sent: {delivery.send_editions()}"


@periodic
def enqueue_digest() -> None:
    from topicsite.digest import delivery, editions

    if not (settings.DIGEST_URLS or ApiToken.objects.filter(is_for_feed=True).exists()):
        return
    if editions.is_due() or any(delivery.undelivered(delivery.RETRY_PAUSE)):
        enqueue_unless_recent("send_digest", timedelta(minutes=5))
