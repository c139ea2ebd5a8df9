"""A full disk and a database restart: a clear error, and recovery with nobody's help."""

import errno
import subprocess
from functools import partial

import pytest

from tests.operations.installation import Visitor, free_port
from tests.operations.newsroom import sample_as_jsonl
from tests.workers import wait_until
from topicsite.jobs.registry import THREADS
from topicsite.support.outages import DATABASE_AWAY, DISK_FAILING, DISK_FULL, QUEUE_AWAY

pytestmark = pytest.mark.slow

ANALYZE = "/admin/jobs/job/analyze/"


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus.jsonl").write_text(sample_as_jsonl(outlets=slice(2)))
    return tmp_path / "corpus.jsonl"


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 24 MB in memory."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    assert disk.is_mount()
    with pytest.raises(OSError) as refusal:
        (disk / "filler").write_bytes(bytes(25 * 2**20))
    assert refusal.value.errno == errno.ENOSPC


def says_disk(text):
    return DISK_FULL in text or DISK_FAILING in text


def all_labelled(visitor):
    return all(row["label"] for row in visitor.get("/api/comments").json()["items"])


def test_a_full_disk_is_named_and_the_job_finishes_once_there_is_room(small_disk, install, corpus):
    site = install(small_disk / "data")
    server = site.serve("--no-workers")
    with Visitor(server.url) as admin:
        admin.sign_in(server.password)
        fill(small_disk)
        for command in (["import", corpus], ["backup", small_disk / "backup"]):
            refused = site.run(*command, check=False)
            assert refused.returncode == 1
            assert says_disk(refused.stderr) and "Traceback" not in refused.stderr, refused.stderr
        assert {path.name for path in small_disk.iterdir()} == {"data", "filler"}
        (small_disk / "filler").unlink()
        site.run("import", corpus)

        worker = site.start("worker", "--queue", "analysis")
        job = admin.submit(ANALYZE).headers["Location"]
        wait_until(lambda: admin.job_states(job)[0] == "running")
        fill(small_disk)
        wait_until(lambda: says_disk(worker.output()))
        assert admin.get("/articles/").status_code == 200
        assert "nearly full" in admin.get("/health/").json()["disk"]
        refused = wait_until(lambda: _refusal(admin.submit("/admin/corpus/outlet/rescrape-all/")))
        assert says_disk(refused)

        (small_disk / "filler").unlink()
        assert admin.wait_for_job(job)[0] == "done"
        assert all_labelled(admin)
    assert "Traceback" not in server.output() + worker.output()


def _refusal(response):
    return response.status_code == 503 and response.text


def test_a_database_restart_is_named_and_the_job_finishes_after_it(postgres, install, corpus):
    site = install(DATABASE_URL=postgres.url)
    site.run("import", corpus)
    server = site.serve()
    with Visitor(server.url) as admin:
        wait_until(admin.is_healthy)
        admin.sign_in(server.password)
        job = admin.submit(ANALYZE).headers["Location"]
        wait_until(lambda: admin.job_states(job)[0] == "running")

        postgres.stop()
        for path in ("/", "/api/articles", "/health/"):
            assert DATABASE_AWAY in _refusal(admin.get(path))
        refused = site.run("export", "articles", check=False)
        assert refused.stderr.startswith(DATABASE_AWAY) and refused.stderr.count("\n") == 1
        # Once from the web server, and once from each worker.
        wait_until(lambda: server.output().count(DATABASE_AWAY) >= 1 + len(THREADS))

        postgres.start()
        assert admin.wait_for_job(job)[0] == "done"
        assert all_labelled(admin)
        assert admin.is_healthy()
    assert "Traceback" not in server.output()


def test_a_job_asked_for_while_redis_is_away_runs_when_it_is_back(install, start_program):
    port = free_port()
    start_redis = partial(start_program, "redis-server", "--bind", "127.0.0.1", "--port", port)
    redis = start_redis()
    server = install(REDIS_URL=f"redis://127.0.0.1:{port}").serve()
    with Visitor(server.url) as admin:
        wait_until(admin.is_healthy)
        admin.sign_in(server.password)
        redis.kill()
        wait_until(lambda: QUEUE_AWAY in server.output())
        job = admin.submit(ANALYZE).headers["Location"]
        start_redis()
        assert admin.wait_for_job(job) == ["done"]
    assert "Traceback" not in server.output()
