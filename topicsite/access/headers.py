"""Headers that keep a page from loading, running or leaking anything that is not ours."""

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

# The hash of nothing. Plotly makes empty style elements and attributes, then fills them by script.
_EMPTY = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        f"style-src 'self' 'unsafe-hashes' {_EMPTY}",
        "img-src 'self' data: blob:",  # Charts are saved as images through both.
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
)

_DEFAULTS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Cache-Control": "private, no-cache",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
}


class HeadersMiddleware(MiddlewareMixin):
    """A view may set any of them itself."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        for name, value in _DEFAULTS.items():
            response.setdefault(name, value)
        return response
