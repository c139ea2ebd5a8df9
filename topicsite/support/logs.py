"""Logs that are safe to paste into a bug report, and short during an outage."""

import logging
import re
import time

from django.conf import settings

from topicsite.support.outages import explain_outage

HIDDEN = "[hidden]"
SECONDS_BETWEEN_REPEATS = 60

_SECRET_PATTERNS = [
    re.compile(r"(://[^/\s:@]*:)[^\s/]+(?=@)"),  # a password in a URL
    re.compile(r"(\b(?:\w+[_-])?(?:key|token|secret|pass|password)=)[^&\s'\"]+", re.IGNORECASE),
    re.compile(r"(\bBearer )[^\s'\"]+"),
    re.compile(r"(\btopicsite_)[0-9a-f]{64}"),  # an API token
]


def redact(text: str) -> str:
    for secret in (settings.SECRET_KEY, settings.DISQUS_KEY, settings.LLM_KEY):
        if secret:
            text = text.replace(secret, HIDDEN)
    for pattern in _SECRET_PATTERNS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        when = self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return redact(f"{when} {record.levelname} {super().format(record)}")


class OutageFilter(logging.Filter):
    """An outage fails every request and job alike. Log its cause once a minute, in one line."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        outage = explain_outage(error) if error else None
        if outage is None:
            return True
        if time.monotonic() < self._quiet_until.get(outage, 0):
            return False
        self._quiet_until[outage] = time.monotonic() + SECONDS_BETWEEN_REPEATS
        record.msg, record.args = "%s (%s)", (outage, str(error).partition("\n")[0])
        record.exc_info = record.exc_text = None
        return True
