"""Scratch folders. They hold readers' names and words, so none may outlive its process."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock, Timeout

_PREFIX = ".topicsite-scratch-"
_LOCK = "owner.lock"
# What version 0.1 left behind. It took no lock, so only their age shows that these are abandoned.
_UNLOCKED = [
    ".backup-????????/copy.sqlite3",
    ".restore-????????/copy.sqlite3",
    "topicsite-????????/unpacked",
    "topicsite-????????/*.upload",
]
_UNLOCKED_SECONDS = 3600


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder, by default in the system's temporary one."""
    remove_abandoned(parent)
    with TemporaryDirectory(prefix=_PREFIX, dir=parent) as folder, FileLock(Path(folder, _LOCK)):
        yield Path(folder)


def remove_abandoned(parent: Path | None = None) -> None:
    """Remove the scratch folders of processes that were killed: the system has freed their lock."""
    parent = parent or Path(gettempdir())
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError, Timeout):
            # One with nothing in it yet may be about to be locked.
            if not folder.is_symlink() and any(file.name != _LOCK for file in folder.iterdir()):
                FileLock(folder / _LOCK, timeout=0).acquire().lock.release()
                shutil.rmtree(folder)
    for file in [file for pattern in _UNLOCKED for file in parent.glob(pattern)]:
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - _UNLOCKED_SECONDS:
                shutil.rmtree(file.parent)
