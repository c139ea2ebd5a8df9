"""Installed away from the checkout, the demo still has its templates, assets and sample."""

import os
import re
import signal
import site
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.workers import wait_until

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).parent.parent


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def wheel(folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    return next(folder.glob("topicsite-*.whl"))


def git_url(folder):
    return f"git+{CHECKOUT.as_uri()}"


def install(source, folder):
    """An environment with this package alone, which borrows the dependencies of the tests'."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip("--python", folder, "install", "--no-deps", source)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return folder / "bin" / "topicsite"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_works_from(source, tmp_path):
    topicsite = install(source(tmp_path), tmp_path / "environment")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [topicsite, "demo", "--port", str(port)]
    environment = os.environ | {"TOPICSITE_DATA_DIR": str(tmp_path / "data")}

    def is_listening():
        assert demo.poll() is None
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with (
        subprocess.Popen(command, cwd=tmp_path, env=environment) as demo,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as browser,
    ):
        try:
            wait_until(is_listening, 300)
            page = browser.get("/").raise_for_status().text
            assert "The Kelmouth Lantern" in page
            assets = re.findall(r'"(/static/[^"]+)"', page)
            assert {browser.get(asset).status_code for asset in assets} == {200}
            assert browser.get("/api/hotspots").json()["count"] > 20
        finally:
            demo.send_signal(signal.SIGINT)
