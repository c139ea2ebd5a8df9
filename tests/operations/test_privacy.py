"""What an analysis sends and writes, for a user whose home is empty or cannot be written."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from models_core.encoder import DEFAULT_MODEL, REVISIONS
from tests.operations.newsroom import sample_as_jsonl

DEFAULT_REVISION = REVISIONS[DEFAULT_MODEL]
FILES = ["tokenizer.json", "onnx/model_quantized.onnx"]
LOAD = "from models_core.encoder import Encoder; Encoder().encode(['Fares will rise.'])"
# The calls that open a connection, or make or change a file.
WATCHED = "connect,sendto,sendmsg,?open,openat,?creat,?mkdir,mkdirat,?rename,?renameat,renameat2"


@pytest.fixture
def model(encoder):
    """The default model's files, by name."""
    return {
        name: Path(try_to_load_from_cache(DEFAULT_MODEL, name, revision=DEFAULT_REVISION))
        for name in FILES
    }


@pytest.fixture
def hub(model):
    """A model hub on loopback, which has the pinned revision only."""
    files = {f"/{DEFAULT_MODEL}/resolve/{DEFAULT_REVISION}/{n}": p for n, p in model.items()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append((self.command, self.path, self.headers["User-Agent"]))
            body = files[self.path].read_bytes() if self.path in files else b""
            self.send_response(200 if body else 404)
            self.send_header("X-Repo-Commit", DEFAULT_REVISION)
            self.send_header("ETag", f'"{sha256(body).hexdigest()}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.files = [], set(files)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(tmp_path, hub):
    """Runs a command with none of this process's variables, and `tmp_path`/home as its home."""
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path / "home"),
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "TOPICSITE_DATA_DIR": str(tmp_path / "data"),
    }

    def run(*arguments, under=(), **more):
        command = [*under, sys.executable, *map(str, arguments)]
        done = subprocess.run(command, env=variables | more, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_library_asks_for_the_pinned_files_alone_and_leaves_nothing_else(run, hub, tmp_path):
    run("-c", LOAD)
    assert {path for _, path, _ in hub.seen} == hub.files
    assert not any("agent/" in agent or "torch/" in agent for *_, agent in hub.seen)
    assert [path.name for path in tmp_path.glob("home/*/*")] == ["huggingface"]


def test_an_english_corpus_asks_for_no_other_model_and_shows_its_download(run, hub, tmp_path):
    thread = {"outlet": "fictional.example", "id": "a", "title": "Fares", "language": "en"}
    thread |= {"text": "Fares will rise in May.", "comments": [{"id": "c", "text": "Too dear."}]}
    german = thread | {
        "id": "b",
        "language": "de",
        "text": "Die Preise steigen.",
        "comments": [],
    }
    (tmp_path / "corpus.jsonl").write_text(f"{json.dumps(thread)}\n{json.dumps(german)}\n")
    run("-m", "topicsite", "import", tmp_path / "corpus.jsonl")
    code = "from topicsite.analysis import pipeline; pipeline.begin(print)"
    shown = run("-m", "topicsite", "shell", "--no-imports", "--command", code)
    assert "Downloading the English text encoder, in MB 22 22" in shown
    assert {path for _, path, _ in hub.seen} == hub.files


def test_truncated_files_are_fetched_again(run, model, tmp_path):
    run("-c", LOAD)
    [cached] = tmp_path.glob("home/.cache/huggingface/hub/*/snapshots/*")
    for name in FILES:
        os.truncate(cached / name, 5000)
    run("-c", LOAD)
    assert all((cached / name).read_bytes() == model[name].read_bytes() for name in FILES)


def test_without_a_writable_home_the_caches_are_in_the_data_folder(run, tmp_path):
    (tmp_path / "home").touch()  # Permissions would not stop root.
    code = f"{LOAD}; import models_core.biterms"
    run("-m", "topicsite", "shell", "--no-imports", "--command", code)
    assert list(tmp_path.glob("data/cache/models/hub/*/snapshots/*/tokenizer.json"))
    assert list(tmp_path.glob("data/cache/numba/models_core_*"))


def test_a_kernel_runs_with_nowhere_to_cache_it(run, tmp_path):
    (tmp_path / "home").touch()
    (tmp_path / "__pycache__").touch()
    script = tmp_path / "script.py"
    script.write_text("from models_core.gibbs.compiled import kernel; print(kernel(lambda: 7)())")
    assert run(script, PYTHONPATH=str(Path(__file__).parents[2])) == "7\n"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("linker", ["default", "sctm"])
def test_an_analysis_opens_no_connection_and_writes_only_data_and_caches(run, tmp_path, linker):
    run("-c", LOAD)
    (tmp_path / "corpus.jsonl").write_text(sample_as_jsonl())
    run("-m", "topicsite", "import", tmp_path / "corpus.jsonl")
    log = tmp_path / "strace.log"
    strace = ["strace", "--follow-forks", "--seccomp-bpf", "-e", f"trace={WATCHED}", "-o", log]
    run("-m", "topicsite", "analyze", under=strace, TOPICSITE_LINKER=linker)

    calls = log.read_text().splitlines()
    assert any("/blobs/" in call or "model_quantized.onnx" in call for call in calls)
    assert [call for call in calls if "sa_family=AF_INET" in call] == []
    writing = re.compile(r"O_WRONLY|O_RDWR|O_CREAT| (creat|mkdir|rename)\w*\(")
    written = {path for call in filter(writing.search, calls) for path in call.split('"')[1::2]}
    data = {path for path in written if path.startswith(str(tmp_path / "data"))}
    assert data
    assert {path for path in written - data if "/__pycache__" not in path} <= {"/dev/null"}
