"""Who this process is, and which processes that share its data folder have died.

A process holds a lock on a file of its own while it lives. The system frees the lock however the
process ends, so a death on this machine is known at once, without waiting for a lease to run out.
"""

import os
import socket
import threading
import uuid
from functools import cache
from pathlib import Path

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout

ID_VARIABLE = "_TOPICSITE_PROCESS_ID"
"""Lets a supervisor choose its worker's id, so that it knows which jobs the worker holds."""

_first_use = threading.Lock()


def process_id() -> str:
    with _first_use:
        return Path(_own_lock(_folder(), os.getpid()).lock_file).stem


def process_name() -> str:
    return f"{socket.gethostname()}, process {os.getpid()}"


def dead_processes() -> list[str]:
    return [path.stem for path in _folder().glob("*.lock") if _is_free(path)]


def forget(process_ids: list[str]) -> None:
    for dead in process_ids:
        (_folder() / f"{dead}.lock").unlink(missing_ok=True)


def _folder() -> Path:
    return Path(settings.DATA_DIR) / "processes"


@cache
def _own_lock(folder: Path, pid: int) -> BaseFileLock:
    """Cached by `pid`, because a forked child is another process and needs its own."""
    name = os.environ.pop(ID_VARIABLE, uuid.uuid4().hex)
    lock = FileLock(folder / f"{name}.lock", thread_local=False)
    lock.acquire()
    return lock


def _is_free(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return True
    except Timeout:
        return False
