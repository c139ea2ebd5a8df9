"""Typed reads of the TOPICSITE_* variables. A bad value stops the start."""

import os
import re
from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

from platformdirs import user_data_path

from topicsite.support.errors import UserError

_HOST = r"([\w.-]+|\[[0-9a-f:]+\])(:\d+)?"
_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def text(name: str, default: str = "") -> str:
    return os.environ.get(f"TOPICSITE_{name}", "").strip() or default


def choice(name: str, options: Sequence[str], default: str) -> str:
    value = text(name, default).lower()
    if value not in options:
        raise UserError(f"TOPICSITE_{name} is {value!r}, but must be one of: {', '.join(options)}.")
    return value


def flag(name: str) -> bool:
    return _FLAGS[choice(name, list(_FLAGS), "false")]


def number(name: str, default: int) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,11}", value := text(name, str(default))):
        raise UserError(f"TOPICSITE_{name} is {value!r}, but must be a whole number above 0.")
    return int(value)


def time_of_day(name: str, default: str) -> time:
    """With its zone, which is UTC unless one is named."""
    clock, _, place = (value := text(name, default)).partition(" ")
    try:
        zone = ZoneInfo(place.strip() or "UTC")
        return datetime.strptime(clock, "%H:%M").time().replace(tzinfo=zone)
    except (ValueError, KeyError, OSError):
        raise UserError(
            f"TOPICSITE_{name} is {value!r}, but must be like 07:00 or '07:00 Europe/Berlin'."
        ) from None


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def url(name: str, schemes: Sequence[str]) -> str:
    value = text(name)
    if value and not value.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        # The value may hold a password, so it is not repeated.
        raise UserError(f"TOPICSITE_{name} must start with {':// or '.join(schemes)}://.")
    return value


def site_url() -> str:
    value = url("URL", ["https", "http"]).lower().rstrip("/")
    if value and not re.fullmatch(f"https?://{_HOST}", value):
        raise UserError("TOPICSITE_URL must be a host without a path, like https://example.org.")
    return value


def encoder() -> str:
    return text("ENCODER", "Xenova/all-MiniLM-L6-v2")


def language_model() -> tuple[str, str, str]:
    """Its address, name and key. The first is empty if there is none."""
    address, model, key = url("LLM_URL", ["https", "http"]), text("LLM_MODEL"), text("LLM_KEY")
    if bool(address) != bool(model):
        raise UserError("Set both TOPICSITE_LLM_URL and TOPICSITE_LLM_MODEL, or neither.")
    if address and not re.fullmatch(rf"https?://{_HOST}(/[\w./~%-]*)?", address, re.IGNORECASE):
        raise UserError("TOPICSITE_LLM_URL must be a plain address, like http://localhost:8080/v1.")
    if not re.fullmatch(r"[!-~]*", key):
        raise UserError("TOPICSITE_LLM_KEY has a space or a character that no key can have.")
    return address, model, key


def data_dir() -> Path:
    return Path(text("DATA_DIR") or user_data_path("topicsite")).expanduser().resolve()


def enter_demo() -> None:
    """Put the demo's settings where its workers find them too. Call it before settings load."""
    os.environ["TOPICSITE_DATA_DIR"] = str(data_dir() / "demo")
    os.environ["TOPICSITE_PUBLIC"] = "true"
    os.environ["TOPICSITE_NOTICE"] = (
        "The sample's outlets, stories and comments are fictional and model-written."
    )
    # These point at a real installation, which the demo must never touch.
    for name in ("DATABASE_URL", "REDIS_URL", "URL", "PROXY", "FETCH_UNTHROTTLED", "DIGEST_URLS"):
        os.environ.pop(f"TOPICSITE_{name}", None)


def place_caches() -> None:
    """Tell libraries where to write. Call it before they load, which is when they look."""
    # Python's and SQLite's temporary files hold users' text, so they are kept as private as it is.
    os.environ.setdefault("TMPDIR", str(data_dir()))
    # os.path, because pathlib raises for a home that is unknown or may not be entered.
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    model = usual / "huggingface/hub" / f"models--{encoder().replace('/', '--')}"
    # A model that someone has put in a read-only home is still good.
    if not _can_write(usual / "huggingface") and not os.access(model, os.R_OK):
        os.environ.setdefault("HF_HOME", str(data_dir() / "cache/models"))
    if not _can_write(usual / "numba"):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(data_dir() / "cache/numba"))


def _can_write(folder: Path) -> bool:
    nearest = next(filter(os.path.exists, [folder, *folder.parents]), folder)
    return os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()
