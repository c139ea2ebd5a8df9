"""Imports one file: all of it is read and checked first, and only then stored."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from scraping.files.entries import Feed, FileError, Found, LeftOut, Options, Rejected
from scraping.files.reading import open_file
from topicsite.bulk import batched
from topicsite.corpus.importing.batches import Batches, weight_of
from topicsite.corpus.importing.destinations import Outlets
from topicsite.corpus.importing.report import ImportReport
from topicsite.corpus.models import Listing
from topicsite.errors import UserError
from topicsite.progress import Progress, silent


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
    # The checked entries wait on disk, so that memory does not grow with the file.
    with TemporaryFile() as spool:
        try:
            total = _read(path, options, spool, report, progress)
        except FileError as error:
            raise UnreadableFileError(error) from error
        spool.seek(0)
        batches = Batches(Outlets(outlet, path.name.partition(".")[0] or "Imported"), report)
        done = 0
        for weight in _store(_spooled(spool), batches, report):
            done += weight
            progress("Storing, in percent", min(100, 100 * done // total), 100)
    report.without_text = batches.count_without_text()
    return report


def _read(
    path: Path, options: Options | None, spool: IO[bytes], report: ImportReport, progress: Progress
) -> int:
    """Returns the weight of what there is to store."""
    total = 0
    with open_file(path, options) as file:
        for entries in batched(file.entries(), 100):
            progress("Reading the file", 0, 0)
            for entry in entries:
                if isinstance(entry, Rejected):
                    report.reject(entry)
                elif isinstance(entry, LeftOut):
                    report.leave_out(entry.what)
                else:
                    total += weight_of(entry.article) if isinstance(entry, Found) else 1
            pickle.dump([entry for entry in entries if isinstance(entry, Found | Feed)], spool)
    return total


def _spooled(spool: IO[bytes]) -> Iterator[Found | Feed]:
    while True:
        try:
            yield from pickle.load(spool)
        except EOFError:
            return


def _store(
    entries: Iterator[Found | Feed], batches: Batches, report: ImportReport
) -> Iterator[int]:
    for entry in entries:
        if isinstance(entry, Feed):
            _follow(entry, report)
            yield 1
            continue
        batches.add(entry)
        if batches.is_full:
            yield from batches.store()
    yield from batches.store()


def _follow(feed: Feed, report: ImportReport) -> None:
    from topicsite.corpus.harvest.sources import add_source

    listings_before = Listing.objects.count()
    try:
        outlet = add_source(feed.url, feed.title)
    except UserError as error:
        report.reject(Rejected(feed.place, str(error)))
        return
    if Listing.objects.count() > listings_before:
        report.feeds.new += 1
    else:
        report.feeds.known += 1
    if outlet.pk not in report.followed_outlets:
        report.followed_outlets.append(outlet.pk)
