"""Tell trouble that passes (a full disk, a database restart) from a fault in the program."""

import sqlite3

from django.db import InterfaceError, OperationalError

from topicsite.support.errors import DISK_FULL_CODES

DISK_FULL = "The disk is full. Free some space; nothing already stored is lost."
DISK_FAILING = "The database cannot be read or written. Check that its disk has free space."
DATABASE_BUSY = "The database is busy with another change. Try again in a moment."
DATABASE_DAMAGED = "The database file is damaged. Move it aside and run `topicsite restore`."
DATABASE_AWAY = "The database cannot be reached. Check that it is running."
QUEUE_AWAY = "The queue cannot be reached. Check that Redis is running."

_SQLITE_CODES = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: DISK_FAILING,
    sqlite3.SQLITE_CANTOPEN: DISK_FAILING,
    sqlite3.SQLITE_CORRUPT: DATABASE_DAMAGED,
    sqlite3.SQLITE_NOTADB: DATABASE_DAMAGED,
    sqlite3.SQLITE_BUSY: DATABASE_BUSY,
}
# Prefixes of PostgreSQL's error codes, the most specific first.
_POSTGRES_STATES = {
    "53100": DISK_FULL,
    "53": DATABASE_BUSY,  # out of connections or memory
    "40": DATABASE_BUSY,  # deadlock
    "08": DATABASE_AWAY,
    "57P": DATABASE_AWAY,  # shutting down or starting up
}


def explain_outage(error: BaseException) -> str | None:
    """Say what is wrong and what to do, or return None if `error` is not an outage."""
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in DISK_FULL_CODES else None
    if type(error).__module__ == "redis.exceptions":  # An extra, so it may not be there to import.
        return QUEUE_AWAY
    driver_error = error.__cause__
    if isinstance(driver_error, sqlite3.Error):
        # The low byte of an extended result code is the primary one.
        return _SQLITE_CODES.get(getattr(driver_error, "sqlite_errorcode", 0) & 0xFF)
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    state = getattr(driver_error, "sqlstate", None)
    if state is None:  # No answer from the server at all.
        return DATABASE_AWAY
    return next((text for code, text in _POSTGRES_STATES.items() if state.startswith(code)), None)
