"""The scheduled message from `topicsite serve`, which is killed in the middle of it."""

import json

import pytest

from tests import factories
from tests.digest.news import ago
from tests.workers import wait_until

pytestmark = pytest.mark.slow

A_DAY_LATER = """
from datetime import timedelta
from django.db.models import F
from topicsite.digest.models import Edition
from topicsite.jobs.models import Job
Edition.objects.update(time=F("time") - timedelta(days=1))
Job.objects.update(finished_at=F("finished_at") - timedelta(days=1))
"""
WAITING = """
from topicsite.jobs.models import Job
print(Job.objects.active().filter(kind="send_digest").count())
"""


def test_each_edition_reaches_mail_and_webhook_once_across_restarts(
    install, mailbox, site, tmp_path
):
    def bring(name):
        when = ago(hours=1).isoformat()
        comments = [{"id": n, "text": f"Remark {n}.", "published": when} for n in range(6)]
        article = {"id": name, "outlet": "ledger.example", "title": name, "published": when}
        file = tmp_path / f"{name}.jsonl"
        file.write_text(
            json.dumps(article | {"text": name + factories.FERRY, "comments": comments})
        )
        topicsite.run("import", file)

    urls = f"{mailbox.url} json://{site.host}/hook"
    topicsite = install(DIGEST_URLS=urls, DIGEST_AT=f"{ago(hours=12):%H:%M}")
    bring("Apples")
    site["/hook"] = lambda request: site.closing.wait() and None
    topicsite.serve()
    wait_until(lambda: site.asked("/hook"))
    topicsite.close()

    site["/hook"] = "{}"
    topicsite.serve()
    wait_until(lambda: topicsite.shell(WAITING) == 0, pause=1)
    topicsite.close()
    assert (len(mailbox.messages), len(site.asked("/hook"))) == (1, 1)

    bring("Pears")
    topicsite.shell(A_DAY_LATER)
    topicsite.serve()
    wait_until(lambda: len(site.asked("/hook")) == 2)
    mails = [mail.get_body("plain").get_content() for mail in mailbox.messages]
    for first, second in (mails, [request.body.decode() for request in site.asked("/hook")]):
        assert "Apples" in first and "Pears" in second and "Apples" not in second
