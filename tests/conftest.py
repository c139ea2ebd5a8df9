import os

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")


def _real_encoder(multilingual):
    """Offline its tests are skipped, but never in CI."""
    from models_core.encoder import Encoder, EncoderUnavailable

    try:
        return Encoder(multilingual=multilingual)
    except EncoderUnavailable as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def encoder():
    return _real_encoder(multilingual=False)


@pytest.fixture(scope="session")
def multilingual_encoder():
    """A download of 480 MB, so its tests are marked slow."""
    return _real_encoder(multilingual=True)


@pytest.fixture
def with_encoder(settings, encoder):
    """Switches the application's encoder on. Tests run with it off unless they ask."""
    settings.ENCODER = encoder.name


@pytest.fixture(autouse=True)
def views_worker(request, monkeypatch):
    """Runs the jobs that a test client's requests queue at once, in the test's own thread."""
    if {"client", "admin_client"}.isdisjoint(request.fixturenames):
        return
    from topicsite.analysis.results import Result
    from topicsite.jobs.runner import run_job

    enqueue = Result.enqueue

    def enqueue_and_run(result):
        run_job((job := enqueue(result)).pk)
        return job

    monkeypatch.setattr(Result, "enqueue", enqueue_and_run)
    monkeypatch.setattr("topicsite.dashboard.pending.PAGE_SECONDS", 600)
