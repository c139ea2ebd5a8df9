"""Where the data lives: the private data folder, and the database's settings."""

import secrets
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
from filelock import FileLock

from topicsite import environment
from topicsite.support.errors import UserError, explaining_file_errors

SQLITE_FILE = "topicsite.sqlite3"
_KEY_FILE = "secret-key"

_SQLITE_OPTIONS = {
    # A transaction that starts as a reader cannot wait for the write lock; this one can.
    "transaction_mode": "IMMEDIATE",
    "timeout": 120,
    "init_command": (
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
        # Only some builds overwrite deleted rows by default. See maintenance/sweeping.py.
        "PRAGMA secure_delete=ON;"
        # Without a limit, the write-ahead log stays as large as the largest transaction.
        f"PRAGMA journal_size_limit={64 * 2**20}"
    ),
}


def secret_key(folder: Path) -> str:
    """The key that is kept in the folder, or else a new one. Reading settings creates nothing."""
    with explaining_file_errors(f"The data folder {folder}"), suppress(FileNotFoundError):
        if stored := (folder / _KEY_FILE).read_text():
            return stored
    return secrets.token_urlsafe(50)


def create_data_folder(folder: Path, key: str, database: dict[str, Any]) -> str:
    """Create what is missing, and return the secret key: `key`, unless the folder has one."""
    path = folder / _KEY_FILE
    with explaining_file_errors(f"The data folder {folder}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "setup.lock"):
            # SQLite would let everyone read a new file. Its side files copy this one's permissions.
            if isinstance(file := database["NAME"], Path) and not file.exists():
                file.touch(mode=0o600)
            if not path.exists() or not path.stat().st_size:
                path.touch(mode=0o600)
                path.write_text(key)
            return path.read_text()


def database(folder: Path) -> dict[str, Any]:
    url = environment.url("DATABASE_URL", ["postgresql", "postgres"])
    chosen = _postgres(url) if url else _sqlite(folder / SQLITE_FILE)
    return {**chosen, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def redis_url() -> str:
    if url := environment.url("REDIS_URL", ["redis", "rediss", "unix"]):
        _require("redis", extra="redis")
    return url


def _require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise UserError(f'{module} is missing: run pip install ".[{extra}]" in the checkout.')


def _sqlite(path: Path) -> dict[str, Any]:
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": _SQLITE_OPTIONS}


def _postgres(url: str) -> dict[str, Any]:
    _require("psycopg", extra="postgres")
    try:
        parsed: dict[str, Any] = dict(dj_database_url.parse(url))
    except ValueError:
        raise UserError(
            "TOPICSITE_DATABASE_URL cannot be read. Percent-encode any / # ? or @ in its password."
        ) from None
    parsed["OPTIONS"] = {"connect_timeout": 10, **parsed.get("OPTIONS", {})}
    return parsed
