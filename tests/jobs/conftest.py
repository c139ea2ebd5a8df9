import pytest

from topicsite.jobs.registry import KINDS, Kind


@pytest.fixture
def define(monkeypatch, transactional_db):
    """Adds a kind of job whose handler the test writes."""

    def define(name, handler=lambda attempt, **arguments: None, **options):
        monkeypatch.setitem(KINDS, name, Kind(name, handler, **options))

    return define
