"""A list or chart as a file: the page's own address with `download=NAME.csv` or `NAME.json`.

The view that draws the page also answers the download, from the same filters, so the two agree.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from topicsite.support import tables
from topicsite.support.bulk import batched

# Without it Excel reads UTF-8 as the machine's legacy encoding.
BYTE_ORDER_MARK = "\ufeff"


def requested_download(
    request: HttpRequest, name: str, columns: Sequence[str], rows: Iterable[tables.Row]
) -> StreamingHttpResponse | None:
    """The file, if this is the one asked for. Pass a generator: only a download runs it."""
    filename = request.GET.get("download", "")
    pieces: Iterable[str]
    if filename == f"{name}.csv":
        content_type = "text/csv; charset=utf-8"
        pieces = chain([BYTE_ORDER_MARK], tables.csv_lines(columns, rows))
    elif filename == f"{name}.json":
        content_type = "application/json"
        pieces = tables.json_pieces({column: row[column] for column in columns} for row in rows)
    else:
        return None
    return StreamingHttpResponse(
        map("".join, batched(pieces, 20)),
        content_type=content_type,
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def first_requested(
    request: HttpRequest, named_tables: Iterable[tuple[str, Sequence[str], Iterable[tables.Row]]]
) -> StreamingHttpResponse | None:
    """`requested_download` for a page with several tables."""
    return next(filter(None, (requested_download(request, *table) for table in named_tables)), None)
