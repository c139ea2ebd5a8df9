"""Finds the themes of a large set in a process of its own, one set at a time.

That keeps the web process small and responsive. A job would wait behind any running analysis.
"""

import multiprocessing
import threading
from dataclasses import astuple
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TYPE_CHECKING, Any

import django
from django.conf import settings
from django.db import connection

from topicsite.support.errors import UserError

if TYPE_CHECKING:
    from topicsite.analysis.themes.selection import CommentSelection

_lock = threading.Lock()
_latest: tuple["CommentSelection", BaseProcess] | None = None


def start_unless_busy(selection: "CommentSelection") -> None:
    """Nothing is queued: a page that still wants its themes will ask again."""
    global _latest
    with _lock:
        if _latest:
            last_selection, process = _latest
            if process.is_alive():
                return
            _latest = None
            if last_selection == selection and process.exitcode:
                raise UserError("The themes could not be found. Reload the page to try again.")
        arguments = astuple(selection), connection.settings_dict["NAME"], settings.DATA_DIR
        # A daemon, so that stopping the server does not wait for it.
        process = multiprocessing.get_context("spawn").Process(
            target=_find, args=arguments, daemon=True
        )
        process.start()
        _latest = selection, process


def _find(limits: tuple[Any, ...], database: str, data_dir: Path) -> None:
    # The parent may have been told these after its settings were read.
    settings.DATABASES["default"]["NAME"], settings.DATA_DIR = database, data_dir
    django.setup()

    from topicsite.analysis.themes.finding import find_themes
    from topicsite.analysis.themes.selection import CommentSelection
    from topicsite.analysis.themes.store import store_themes

    selection = CommentSelection(*limits)
    store_themes(selection, find_themes(selection))
