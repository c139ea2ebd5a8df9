"""Topicsite as its admin has it: the `topicsite` command, on a data folder of its own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from itertools import count

import httpx

from tests.workers import wait_until

EXPORTS = ["articles", "comments", "hotspots", "corrections"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Installation:
    _log_numbers = count()

    def __init__(self, folder, logs, **settings):
        self.folder, self.logs = folder, logs
        self.settings = {"DATA_DIR": folder, "ENCODER": "none", **settings}
        self.started = []

    def run(self, *arguments, check=True):
        done = subprocess.run(**self._invocation(arguments), capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, *arguments):
        """The process leads a group of its own, as a terminal's foreground command does."""
        log = self.logs / f"{arguments[0]}-{next(self._log_numbers)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                **self._invocation(arguments), stdout=output, stderr=output, start_new_session=True
            )
        process.output = log.read_text
        self.started.append(process)
        return process

    def serve(self, *options):
        """Gives the process, with its `url` and, on a first start, the admin's `password`."""
        port = free_port()
        process = self.start("serve", "--port", port, *options)
        wait_until(lambda: "Topicsite is at" in process.output() or process.poll() is not None)
        assert process.poll() is None, process.output()
        process.url, process.port = f"http://127.0.0.1:{port}", port
        printed = re.search(r"Password: (\S+)", process.output())
        process.password = printed and printed[1]
        return process

    def exports(self):
        return {kind: self.run("export", kind).stdout for kind in EXPORTS}

    def shell(self, code):
        """Runs Python beside the data, and gives the JSON that it prints."""
        printed = self.run("shell", "--no-imports", "--command", code).stdout
        return json.loads(printed or "null")

    def close(self):
        for process in self.started:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _invocation(self, arguments):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TOPICSITE_")}
        own = {f"TOPICSITE_{name}": str(value) for name, value in self.settings.items()}
        command = [sys.executable, "-m", "topicsite", *map(str, arguments)]
        return {"args": command, "env": inherited | own, "stdin": subprocess.DEVNULL}


class Visitor(httpx.Client):
    """A browser without pages: it keeps cookies and sends a form's CSRF token."""

    def __init__(self, url, **options):
        super().__init__(base_url=url, timeout=120, trust_env=False, **options)

    def submit(self, path, **fields):
        token = {"csrfmiddlewaretoken": self.cookies["csrftoken"]}
        origin = str(self.base_url).rstrip("/")
        return self.post(path, data=fields | token, headers={"Origin": origin})

    def sign_in(self, password, username="admin"):
        self.get("/account/sign-in/")
        return self.submit("/account/sign-in/", username=username, password=password)

    def is_healthy(self):
        return self.get("/health/").status_code == 200

    def job_states(self, path):
        """From a job's page: its own state, then its follow-up's, then those of its parts."""
        return re.findall(r'data-state="(\w+)"', self.get(path).text)

    def wait_for_job(self, path):
        def ended():
            states = self.job_states(path)
            return states and not {"queued", "running"} & set(states) and states

        return wait_until(ended, seconds=600, pause=0.5)
