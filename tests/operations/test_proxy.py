"""The documented nginx recipe, with only its names, ports and certificate replaced."""

import socket
import ssl

import httpx
import pytest

from tests.loopback import make_certificate
from tests.operations.conftest import REPOSITORY
from tests.operations.installation import Visitor, free_port
from tests.workers import wait_until
from topicsite.access.throttle import MAX_FAILURES_PER_NAME

pytestmark = pytest.mark.slow


def write_configuration(folder, port, upstream):
    make_certificate(folder, "IP:127.0.0.1")
    recipe = (REPOSITORY / "deploy/nginx.conf").read_text()
    for documented, here in {
        "/etc/letsencrypt/live/topics.example.org": str(folder),
        "topics.example.org": "127.0.0.1",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8000": upstream,
    }.items():
        assert documented in recipe
        recipe = recipe.replace(documented, here)
    uses = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    scratch = "".join(f"{use}_temp_path {use};" for use in uses)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {scratch}\n{recipe}}}"
    )


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_behind_nginx_sign_in_is_secure_and_limited_for_each_visitor(
    install, start_program, tmp_path
):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    server = install(URL=url).serve("--no-workers")
    write_configuration(tmp_path, port, server.url)
    start_program("nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "nginx.log")
    wait_until(lambda: is_listening(port))
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

    def visitor(address):
        return Visitor(url, transport=httpx.HTTPTransport(verify=trust, local_address=address))

    with visitor("127.0.0.2") as forgetful, visitor("127.0.0.3") as admin:
        for _ in range(MAX_FAILURES_PER_NAME):
            assert forgetful.sign_in("wrong").status_code == 200
        forgetful.headers["X-Forwarded-For"] = "198.51.100.7"
        assert forgetful.sign_in(server.password).status_code == 429

        signed_in = admin.sign_in(server.password)
        assert signed_in.status_code == 302
        assert all("Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie"))
        assert "max-age" in signed_in.headers["Strict-Transport-Security"]
        assert admin.submit("/admin/jobs/job/analyze/").status_code == 302
        assert admin.get("/static/css/base.css").headers["Content-Encoding"] == "gzip"

    with Visitor(server.url) as monitor:
        assert monitor.get("/").headers["Location"].startswith("https://")
        assert monitor.get("/health/").json()["database"] == "ok"
