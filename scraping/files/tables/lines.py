"""A text file's lines, with a limit on their length."""

from collections.abc import Iterator
from pathlib import Path

from scraping.files.entries import FileError

# A line of JSON Lines holds an article with all of its comments; 20,000 take about 10 million.
MAX_LINE_LENGTH = 256_000_000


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
