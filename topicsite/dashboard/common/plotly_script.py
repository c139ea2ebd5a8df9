"""plotly.js, served from the installed plotly package."""

import gzip
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.vary import vary_on_headers

YEAR = 365 * 24 * 3600


class Script(NamedTuple):
    compressed: bytes
    fingerprint: str
    style_ids: list[str]
    """It adds an inline style sheet for maps, which our policy forbids, unless these ids exist."""


@cache
def script() -> Script:
    source = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    style_ids = re.findall(rb'getElementById\("([0-9a-f]{64})"\)', source)
    return Script(
        gzip.compress(source, compresslevel=1),
        hashlib.sha256(source).hexdigest()[:12],
        [style_id.decode() for style_id in style_ids],
    )


@cache_control(max_age=YEAR, immutable=True)
@vary_on_headers("Accept-Encoding")
def serve(request: HttpRequest) -> HttpResponse:
    response = HttpResponse(content_type="text/javascript; charset=utf-8")
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        response.content = script().compressed
        response["Content-Encoding"] = "gzip"
    else:
        response.content = gzip.decompress(script().compressed)
    return response
