"""Four fictional outlets with planted interests, for the pages of topics and comparison."""

import json
from datetime import date
from types import SimpleNamespace

import lxml.html

from tests import factories
from tests.subjects import find_topics_now, publish, topic_of

HOSTILE_NAME = "=<b>Gazette</b> {{ 7 }}"


def cover():
    ledger = publish("Ledger", ferry=2, bank=8)
    lantern = publish("Lantern", ferry=3, bank=7)
    gazette = publish(HOSTILE_NAME, ferry=2, school=2)
    gazette += publish(HOSTILE_NAME, date(2026, 3, 20), [factories.comment()], school=6)
    small = publish("Small", ferry=2)
    find_topics_now()
    return SimpleNamespace(
        ledger=ledger,
        lantern=lantern,
        gazette=gazette,
        small=small,
        ferry=topic_of(ledger[0]),
        bank=topic_of(ledger[-1]),
        school=topic_of(gazette[-1]),
    )


def download(client, url, name, **query):
    return json.loads(client.get(url, {**query, "download": f"{name}.json"}).getvalue())


def words_on(response):
    assert response.status_code == 200
    return " ".join(lxml.html.fromstring(response.text).text_content().split())
