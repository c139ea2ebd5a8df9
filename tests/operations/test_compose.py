"""The compose file as Compose itself reads it. No container is started."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from topicsite.jobs.registry import THREADS


@pytest.fixture
def services(tmp_path):
    standalone = shutil.which("docker-compose")
    command = [standalone] if standalone else ["docker", "compose"]
    if not shutil.which(command[0]) or subprocess.run([*command, "version"]).returncode:
        pytest.skip("needs Docker Compose")
    shutil.copy(Path(__file__).parents[2] / "compose.yaml", tmp_path)
    (tmp_path / ".env").write_text(
        "POSTGRES_PASSWORD=fictional\nTOPICSITE_ENCODER=none\nTOPICSITE_FETCH_ALLOW=intranet.test\n"
        "TOPICSITE_URL=https://topics.example.org\nTOPICSITE_DATA_DIR=/elsewhere\n"
    )
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TOPICSITE_")}
    printed = subprocess.check_output(
        [*command, "config", "--format", "json"], cwd=tmp_path, env=environment
    )
    return json.loads(printed)["services"]


@pytest.mark.parametrize("name", ["web", "worker"])
def test_settings_in_the_env_file_apply_but_the_data_stays_in_its_volume(services, name):
    given = services[name]["environment"]
    assert (given["TOPICSITE_ENCODER"], given["TOPICSITE_FETCH_ALLOW"]) == ("none", "intranet.test")
    assert (given["TOPICSITE_DATA_DIR"], given["TOPICSITE_PROXY"]) == ("/data", "*")


def test_the_database_has_room_for_ten_workers(services):
    database = services["database"]
    connections = int(database["command"][-1].removeprefix("max_connections="))
    # A job, its heartbeat and a message to the queue take one each, and each process five more.
    assert connections > 10 * (3 * sum(THREADS.values()) + 5 * len(THREADS))
    assert int(database["shm_size"]) > 64 * 2**20
