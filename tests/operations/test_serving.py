import os
import signal
import stat
import subprocess

import pytest

from tests.operations.installation import Visitor
from tests.operations.newsroom import sample_as_jsonl
from tests.workers import wait_until
from topicsite.jobs.registry import THREADS

pytestmark = pytest.mark.slow


def living_in_group(leader):
    listed = subprocess.check_output(["ps", "-A", "-o", "pid=,pgid=,stat="], text=True)
    rows = (line.split() for line in listed.splitlines())
    return {int(pid) for pid, group, state in rows if int(group) == leader.pid and "Z" not in state}


def test_the_first_start_prints_a_sign_in_that_works_and_keeps_the_data_private(install, tmp_path):
    (tmp_path / "open").mkdir(mode=0o755)
    site = install(tmp_path / "open")
    server = site.serve("--no-workers")
    with Visitor(server.url) as admin:
        assert admin.get("/").headers["Location"] == "/account/sign-in/?next=/"
        admin.sign_in(server.password)
        assert admin.get("/admin/").status_code == 200
        assert admin.get("/static/admin/css/base.css").status_code == 200
    private = [*site.folder.glob("topicsite.sqlite3*"), site.folder / "secret-key"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o600}

    refused = site.run("serve", "--port", server.port, check=False)
    assert refused.stderr == f"Port {server.port} is in use; choose another with --port.\n"
    assert site.serve("--no-workers").password is None


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        (os.killpg, signal.SIGINT, 0),
        (os.kill, signal.SIGTERM, 0),
        (os.kill, signal.SIGKILL, -signal.SIGKILL),
    ],
    ids=["Ctrl-C", "SIGTERM", "SIGKILL"],
)
def test_stopping_the_server_leaves_no_worker_behind(install, send, number, status):
    server = install().serve()
    with Visitor(server.url) as monitor:
        wait_until(monitor.is_healthy)
    assert len(living_in_group(server)) == 1 + len(THREADS)
    printed = server.output()

    send(server.pid, number)
    assert server.wait() == status
    wait_until(lambda: not living_in_group(server))
    assert server.output() == printed


def test_a_dead_worker_is_replaced(install):
    server = install().serve()
    with Visitor(server.url) as admin:
        wait_until(admin.is_healthy)
        for worker in living_in_group(server) - {server.pid}:
            os.kill(worker, signal.SIGKILL)
        admin.sign_in(server.password)
        job = admin.submit("/admin/jobs/job/analyze/").headers["Location"]
        assert admin.wait_for_job(job) == ["done"]
    assert "The analysis worker ended (-9). Restarting it." in server.output()


def test_a_stopped_worker_hands_its_job_back_and_the_command_line_finishes_it(install, tmp_path):
    (tmp_path / "corpus.jsonl").write_text(sample_as_jsonl())
    site = install()
    site.run("import", tmp_path / "corpus.jsonl")
    server, worker = site.serve("--no-workers"), site.start("worker", "--queue", "analysis")
    with Visitor(server.url) as admin:
        admin.sign_in(server.password)
        job = admin.submit("/admin/jobs/job/analyze/").headers["Location"]
        wait_until(lambda: admin.job_states(job)[0] == "running")
        worker.terminate()
        assert worker.wait() == 0
        assert "Its worker was stopped" in admin.get(job).text

        site.run("analyze")
        assert admin.get("/api/hotspots").json()["count"] > 0


def test_the_documented_production_settings_pass_djangos_deployment_check(install):
    site = install(URL="https://topics.example.org")
    checked = site.run("check", "--deploy", "--fail-level", "WARNING")
    assert checked.stdout == "System check identified no issues (0 silenced).\n"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PUBLIC", "perhaps"),
        ("URL", "topics.example.org"),
        ("URL", "https://example.org/topics"),
        ("DATABASE_URL", "mysql://me:s3cret@127.0.0.1/topicsite"),
        ("DATABASE_URL", "postgresql://me:s3cret#1@127.0.0.1/topicsite"),
        ("REDIS_URL", ":s3cret@127.0.0.1"),
    ],
)
def test_a_bad_setting_stops_the_start_with_one_sentence(install, name, value):
    refused = install(**{name: value}).run("user", "list", check=False)
    assert refused.returncode == 1
    assert refused.stderr.startswith(f"TOPICSITE_{name} ")
    assert refused.stderr.count("\n") == 1
    assert "s3cret" not in refused.stderr
