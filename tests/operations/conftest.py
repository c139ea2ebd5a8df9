import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.loopback import new_site  # noqa: F401
from tests.operations.installation import Installation, free_port

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture
def install(tmp_path):
    """Makes installations, and ends whatever they have started."""
    made = []

    def install(folder=None, **settings):
        made.append(Installation(folder or tmp_path / f"data-{len(made)}", tmp_path, **settings))
        return made[-1]

    yield install
    for installation in made:
        installation.close()


class Postgres:
    """A server that the test may stop, unlike the one that the whole suite may be using."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()

    def start(self):
        self.url = self._control("start", self.folder, str(self.port)).strip()

    def stop(self):
        self._control("stop", self.folder)

    def _control(self, *arguments):
        return subprocess.check_output([REPOSITORY / ".ci/postgres", *arguments], text=True)


@pytest.fixture
def postgres():
    if not Path("/usr/lib/postgresql").exists():
        pytest.skip("needs Debian's postgresql package")
    # Not under pytest's own folder, which the server's user cannot enter.
    with tempfile.TemporaryDirectory(prefix="topicsite-postgres.") as folder:
        server = Postgres(folder)
        server.start()
        yield server
        if Path(folder, "data/postmaster.pid").exists():
            server.stop()


@pytest.fixture
def start_program(tmp_path):
    """Starts a server from the system's packages for the length of the test."""
    started = []

    def start(name, *arguments):
        program = shutil.which(name) or shutil.which(name, path="/usr/sbin")
        if program is None:
            pytest.skip(f"needs {name}")
        command = [program, *map(str, arguments)]
        started.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.wait()
