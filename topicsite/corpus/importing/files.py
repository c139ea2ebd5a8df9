"""Imports one file: all of it is read and checked first, and only then stored."""

import pickle
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from scraping.files.entries import Feed, FileError, Found, LeftOut, Options, Rejected
from scraping.files.reading import open_file
from topicsite.corpus.importing.batches import Batch, in_batches
from topicsite.corpus.importing.destinations import Outlets
from topicsite.corpus.importing.report import ImportReport
from topicsite.corpus.importing.storing import BatchStore
from topicsite.support.errors import UserError
from topicsite.support.progress import Progress, silent


class UnreadableFileError(UserError):
    """Nothing was stored. `option` names the field of `Options` that would help, if any."""

    def __init__(self, cause: FileError) -> None:
        super().__init__(str(cause))
        self.option = cause.option


def import_file(
    path: Path, options: Options | None = None, *, outlet: str = "", progress: Progress = silent
) -> ImportReport:
    """Stores the file's sound rows, under `outlet` if given. It fetches nothing."""
    report = ImportReport()
    # The checked batches wait on disk, so that a file need not fit in memory.
    with TemporaryFile() as spool:
        batches = in_batches(_sound_entries(path, options, report, progress))
        sizes = [_set_aside(batch, spool) for batch in batches]
        spool.seek(0)
        store = BatchStore(Outlets(outlet, path.name.partition(".")[0] or "Imported"), report)
        steps = (step for _ in sizes for step in store.store(pickle.load(spool)))
        for done in accumulate(steps):
            progress("Storing", done, sum(sizes))
    report.without_text = store.count_without_text()
    return report


def _set_aside(batch: Batch, spool: IO[bytes]) -> int:
    pickle.dump(batch, spool)
    return batch.size


def _sound_entries(
    path: Path, options: Options | None, report: ImportReport, progress: Progress
) -> Iterator[Found | Feed]:
    try:
        with open_file(path, options) as file:
            for number, entry in enumerate(file.entries()):
                if number % 100 == 0:
                    progress("Reading the file", 0, 0)
                if isinstance(entry, Rejected):
                    report.reject(entry)
                elif isinstance(entry, LeftOut):
                    report.leave_out(entry.what)
                else:
                    yield entry
    except FileError as error:
        raise UnreadableFileError(error) from error
