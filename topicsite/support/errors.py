"""Errors for users. It imports no Django, since settings and `topicsite --help` use it."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DISK_FULL_CODES = (errno.ENOSPC, errno.EDQUOT)


class UserError(Exception):
    """A failure that the user can act on, told in one sentence and without a traceback."""


class Busy(UserError):
    """The same request will do once others have finished."""


@contextmanager
def explaining_file_errors(name: Path | str) -> Iterator[None]:
    """Turn a missing folder or a refused permission into a sentence. A full disk is an outage."""
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL_CODES:
            raise
        raise UserError(f"{name} cannot be used: {error.strerror}.") from error
