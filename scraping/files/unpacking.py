"""A file's bytes and lines, decompressed if need be, within size limits."""

import bz2
import gzip
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from scraping.files.entries import FileError
from scraping.files.scratch import scratch_folder

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MIB = 2**20
MAX_BYTES = 2048 * MIB
# Text packs about 4 to 1, and a repetitive export 50 to 1. Small files may pack any amount.
MAX_RATIO = 250
_HARMLESS_BYTES = 32 * MIB

ZIP = b"PK\x03\x04"
_GZIP = b"\x1f\x8b"
_XZ = b"\xfd7zXZ\x00"
_BZIP2 = re.compile(rb"BZh[1-9]1AY&SY")
_ZSTD = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")  # pzstd starts with a skippable frame.
# Reddit's dumps are packed with --long=31, which a decoder refuses by default.
_ZSTD_WINDOW_BITS = 31
_DAMAGE = (EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, zstd.ZstdError)
# A line of JSON Lines holds an article with all of its comments; 20,000 take about 10 million.
MAX_LINE_LENGTH = 256_000_000


def first_bytes(path: Path, count: int = 4096) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """`path` itself or, if it is compressed, a temporary file of its content."""
    packed_size = path.stat().st_size
    check_size(packed_size, packed_size)
    with scratch_folder() as folder:
        try:
            if packed := _open_packed(path):
                path = Path(folder, "unpacked")
                _copy(packed, path, packed_size)
        except (*_DAMAGE, OSError) as error:
            if getattr(error, "errno", None):  # The disk's fault. bz2 and gzip give no number.
                raise
            raise FileError("The archive is damaged or cut short; download it again.") from error
        yield path


def check_size(size: int, packed_size: int) -> None:
    if size > MAX_BYTES:
        raise FileError(f"The file holds more than {MAX_BYTES // MIB:,} MiB; split it into parts.")
    if size > max(_HARMLESS_BYTES, MAX_RATIO * packed_size):
        raise FileError(
            f"The file unpacks to more than {MAX_RATIO} times its size, which real exports do "
            "not; if you trust it, unpack it yourself."
        )


def _open_packed(path: Path) -> IO[bytes] | BufferedIOBase | None:
    head = first_bytes(path)
    if head.startswith(_GZIP):
        return gzip.open(path)
    if head.startswith(_XZ):
        return lzma.open(path)
    if _BZIP2.match(head):
        return bz2.open(path)
    if head.startswith(_ZSTD):
        window = {zstd.DecompressionParameter.window_log_max.value: _ZSTD_WINDOW_BITS}
        return zstd.open(path, options=window)
    return _only_member(path) if head.startswith(ZIP) else None


def _only_member(path: Path) -> IO[bytes] | None:
    """None for an xlsx workbook, which is read as the zip file that it is."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        if "xl/workbook.xml" in names:
            return None
        files = [name for name in names if not name.endswith("/")]
        if len(files) != 1:
            raise FileError(
                "This is neither an xlsx workbook nor a zip of one file; unpack it, or save it "
                "as xlsx or CSV."
            )
        try:
            return archive.open(files[0])
        except RuntimeError as error:
            raise FileError("The zip file is encrypted or of a rare kind; unpack it.") from error


def _copy(packed: IO[bytes] | BufferedIOBase, target: Path, packed_size: int) -> None:
    with packed, target.open("wb") as file:
        while piece := packed.read(MIB):
            check_size(file.tell() + len(piece), packed_size)
            file.write(piece)


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding, newline="") as file:
            while line := file.readline(MAX_LINE_LENGTH + 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise FileError(f"A line is longer than {MAX_LINE_LENGTH:,} characters.")
                yield line.removeprefix("\ufeff")
    except LookupError:
        raise FileError(f"There is no encoding named “{encoding}”.", "encoding") from None
    except UnicodeError as error:
        raise FileError(
            f"The text is not all in {encoding.upper().replace('_', '-')}; save the file as "
            "UTF-8, or name its encoding.",
            "encoding",
        ) from error
