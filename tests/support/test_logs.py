import errno
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicsite.support.logs import OutageFilter, RedactingFormatter, redact


def record_of(error):
    return logging.makeLogRecord({"msg": "It failed.", "exc_info": (type(error), error, None)})


@pytest.mark.parametrize(
    "template",
    [
        "https://disqus.example/api?forum=a&api_key={}&limit=100",
        "cannot reach postgresql://topicsite:{}@db:5432/topicsite",
        "redis://:{}@queue",
        "host=db password={} user=topicsite",
    ],
)
@given(st.text("abcXYZ019%-_.~", min_size=1))
def test_a_secret_is_hidden_and_the_rest_is_kept(template, secret):
    assert redact(template.format(secret)) == template.format("[hidden]")


def test_keys_are_hidden_in_tracebacks_too(settings):
    settings.DISQUS_KEY = "disqus-key-value"
    error = ValueError(f"disqus-key-value {settings.SECRET_KEY} topicsite_{'a' * 64}")
    line = RedactingFormatter().format(record_of(error))
    assert line.endswith("ValueError: [hidden] [hidden] topicsite_[hidden]")


def test_an_outage_is_logged_once_and_a_fault_every_time():
    outages = OutageFilter()
    full = [record_of(OSError(errno.ENOSPC, "No space left on device")) for _ in range(3)]
    assert [outages.filter(record) for record in full] == [True, False, False]
    assert full[0].getMessage().startswith("The disk is full.")
    assert all(outages.filter(record_of(KeyError("name"))) for _ in range(3))
