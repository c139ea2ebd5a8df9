"""How long the program takes to start, and each command on a small and a large corpus."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.common import argument_parser, print_table, read_rows, run_topicsite, write_rows


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        help_seconds = min(run_topicsite(folder, "--help").seconds for _ in range(3))
        print_table(
            ["Start", "Seconds", "Web process, MB"],
            [
                ["--help", help_seconds, ""],
                ["First demo, to its first page", *_start_demo(folder)],
                ["Second demo, to its first page", *_start_demo(folder)],
            ],
        )
        _commands(folder, options.data)


def _start_demo(folder: Path) -> tuple[float, int]:
    """With kernels of its own, so that the first start compiles what it needs."""
    folders = {"TOPICSITE_DATA_DIR": str(folder), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "topicsite", "demo", "--port", "0"],
        env=os.environ | folders,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as demo:
        try:
            assert demo.stdout
            found = (re.match(r"Topicsite is at (\S+)", line) for line in demo.stdout)
            httpx.get(next(filter(None, found))[1]).raise_for_status()
            seconds = time.perf_counter() - start
            memory = Path(f"/proc/{demo.pid}/status").read_text().split("VmRSS:")[1]
            return seconds, int(memory.split()[0]) >> 10
        finally:
            demo.send_signal(signal.SIGINT)


def _commands(folder: Path, data: Path) -> None:
    articles = read_rows(data / "outlets" / "articles.jsonl.xz")
    sizes, columns = (len(articles) // 10, len(articles)), []
    for size in sizes:
        file = write_rows(folder / "articles.jsonl", articles[:size])
        commands: dict[str, list[str | Path]] = {
            "import": ["import", file],
            "analyze": ["analyze"],
            "analyze, with nothing new": ["analyze"],
            "topics --method leiden": ["topics", "--method", "leiden"],
            "export articles": ["export", "articles"],
            "backup": ["backup", folder / f"{size}.backup"],
        }
        runs = (run_topicsite(folder / str(size), *command) for command in commands.values())
        columns.append([f"{run.seconds:.1f} s, {run.megabytes} MB" for run in runs])
    header = ["Command", *(f"{size:,} articles" for size in sizes)]
    print_table(header, zip(commands, *columns, strict=True))


if __name__ == "__main__":
    main()
