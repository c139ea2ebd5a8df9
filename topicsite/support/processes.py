"""Starting this program as a child of itself, and stopping it on a signal."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def start_topicsite(
    *arguments: str, variables: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """The child imports from exactly where we do, and not from the current folder (-P)."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **(variables or {})}
    command = [sys.executable, "-P", "-m", "topicsite", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)


@contextmanager
def until_stopped() -> Iterator[None]:
    """End the block on a stop signal, and ignore further ones during the clean-up after it."""
    # `nohup` ignores SIGHUP on purpose. A shell ignores SIGINT in any background job, though.
    numbers = [
        number
        for number in STOP_SIGNALS
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN
    ]
    try:
        with suppress(KeyboardInterrupt):
            for number in numbers:
                signal.signal(number, signal.default_int_handler)
            yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)


@contextmanager
def exit_on_signal() -> Iterator[None]:
    """Left to the system, SIGTERM and SIGHUP end the process before it removes scratch files."""

    def stop(number: int, frame: object) -> None:
        sys.exit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [n for n in STOP_SIGNALS if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            if signal.getsignal(number) is stop:
                signal.signal(number, signal.SIG_DFL)
