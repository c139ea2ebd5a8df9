"""A lock that every command shares while it runs, and that a restore must have to itself."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from filelock import ReadWriteLock, Timeout

from topicsite.support.errors import UserError

IN_USE = "Topicsite is running on this database; stop it and its workers first."
_RESTORING = "A backup is being restored into this database; try again when that has finished."
_KEY = "hashtext('topicsite in use')"
_RENEW_SECONDS = 2


@contextmanager
def using_database(*, alone: bool = False) -> Iterator[None]:
    """The lock ends with the process, however that ends."""
    hold = _file_lock if connection.vendor == "sqlite" else _advisory_lock
    with hold(alone) as is_held:
        if not is_held:
            raise UserError(IN_USE if alone else _RESTORING)
        yield


@contextmanager
def _file_lock(alone: bool) -> Iterator[bool]:
    path = settings.DATA_DIR / "usage.lock"
    with closing(ReadWriteLock(path, timeout=1, is_singleton=False)) as lock:
        try:
            lock.acquire_write() if alone else lock.acquire_read()
        except Timeout:
            is_held = False
        else:
            is_held = True
        yield is_held


@contextmanager
def _advisory_lock(alone: bool) -> Iterator[bool]:
    """On a connection of its own, since an idle web server has no other."""
    own: Any = connection.copy()
    own.inc_thread_sharing()
    ended, suffix = threading.Event(), "" if alone else "_shared"

    def take() -> bool:
        with own.cursor() as cursor:
            cursor.execute(f"SELECT pg_try_advisory_lock{suffix}({_KEY})")
            return bool(cursor.fetchone()[0])

    def keep() -> None:
        while not ended.wait(_RENEW_SECONDS):
            try:
                take()
            except DatabaseError:  # A restart of the server drops the lock with the connection.
                own.close()

    with closing(own):
        keeper = threading.Thread(target=keep, name="usage lock", daemon=True)
        # The server may not have noticed yet that the command before this one has ended.
        is_held = take() or (not ended.wait(1) and take())
        keeper.start()
        try:
            yield is_held
        finally:
            ended.set()
            keeper.join()
