"""Telling when two addresses are the same article, or the same site."""

import re
from urllib.parse import (
    SplitResult,
    parse_qsl,
    quote,
    unquote_to_bytes,
    urlencode,
    urljoin,
    urlsplit,
    urlunsplit,
)

# Only names that never choose the content: `id`, `p`, `page` and the like must survive.
_TRACKING = re.compile(
    r"(utm|at|ns|mtm|pk|itm|wt|hsa)[_.].+|(fb|g|d|ms|y|tw|tt)clk?id|[gw]braid|mc_[ce]id|_ga|_gl"
    r"|_hs(enc|mi)|igshid|mkt_tok|ref|ref_src|referrer|cmp|cmpid|intcmp|icid|ncid|ocid|smid|smtyp"
    r"|partner|emc|ito|xtor|mbid|maca|guccounter|guce_.+|replytocom|triedredirect|rss|__twitter_.+",
    re.IGNORECASE,
)
_AMP_PARAMETER = re.compile(r"_?amp(_.+)?=.*|(output(type)?|format|view|service)=amp", re.I)
_AMP_PATH = re.compile(r"^/amp(?=/.)|(?<=.)/amp/?$|\.amp(?=(\.html?)?$)")
_AMP_CACHE = re.compile(
    r"^https?://(?:[^/]+\.cdn\.ampproject\.org/[cv]|(?:www\.)?google\.com/amp)/(?:s/)?"
)
_HOST_VARIANT = re.compile(r"^(?:www\d?|m|mobile|amp)\.(?=.+\.)")
_INDEX_FILE = re.compile(r"/index\.(?:html?|php)$")
_NO_ARTICLE = re.compile(
    r"/(tags?|category|authors?|topics?|page|search|log-?in|feed|wp-\w+)(/|$)"
    r"|/(19|20)\d\d(/\d\d){0,2}$|\.(jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|xml)$"
    r"|/(about(-us|-me)?|contact(-us)?|(privacy|cookie)(-policy)?|terms(-of-\w+|-and-conditions)?"
    r"|imprint|impressum|kontakt|datenschutz|subscribe|newsletters?|archives?)(\.\w+)?$"
    r"|[?&](cat|tag|author|m|s|feed|paged)=|\?page=\d+$"
)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)
_PAGE_WORD = r"(?:comments?[_-]?)?(?:c?paged?|pg|seite|pagina|strona|sayfa|sida|side)"
_PAGE_IN_QUERY = re.compile(rf"(?<=[?&]){_PAGE_WORD}=(\d{{1,4}})(?:&|(?=#)|$)", re.IGNORECASE)
_NAMED_PAGE_IN_PATH = re.compile(rf"[/_,-]{_PAGE_WORD}[/_-]?(\d{{1,4}})(?=\?|$)", re.IGNORECASE)
_PAGE_IN_PATH = re.compile(r"[/_,-]p?(\d\d?)(?=\?|$)")


def url_key(url: str) -> str:
    """A string that is equal for all variants of one article's address.

    It ignores the scheme, `www.` and mobile hosts, AMP forms, tracking parameters, the order of
    parameters, a trailing slash and the fragment. It is not itself an address.
    """
    parts = _split(_AMP_CACHE.sub("https://", url.strip()))
    if parts is None:
        return url.strip()
    path = quote(unquote_to_bytes(parts.path.encode(errors="replace")))
    path = _INDEX_FILE.sub("", _AMP_PATH.sub("", path)).rstrip("/")
    parameters = sorted(
        (name, value)
        for name, value in parse_qsl(parts.query, keep_blank_values=True, encoding="latin-1")
        if not _TRACKING.fullmatch(name) and not _AMP_PARAMETER.fullmatch(f"{name}={value}")
    )
    query = "?" + urlencode(parameters, errors="replace") if parameters else ""
    # Sites that route in the browser keep the page's path in the fragment.
    route = "#" + parts.fragment if parts.fragment.startswith(("!/", "/")) else ""
    return _site(parts) + path + query + route


def outlet_name(url: str) -> str:
    """The site's host without `www.`, and its port if unusual. Empty if `url` has no host."""
    parts = _split(url.strip())
    return _site(parts) if parts else ""


def same_site(url: str, other: str) -> bool:
    """Whether the hosts are the same, or one is a subdomain of the other."""
    shorter, longer = sorted((outlet_name(url), outlet_name(other)), key=len)
    return bool(shorter) and (longer == shorter or longer.endswith("." + shorter))


def home_url(url: str) -> str:
    return urljoin(url, "/")


def is_front_page(url: str) -> bool:
    return url_key(url) == outlet_name(url)


def may_be_article(url: str) -> bool:
    """False for the usual addresses of a site's indexes, standing pages and files."""
    return not is_front_page(url) and not _NO_ARTICLE.search(url_key(url))


def section_path(url: str) -> str:
    """The path as a folder, without a closing slash. Empty for a site's front page."""
    return _INDEX_FILE.sub("", urlsplit(url).path).rstrip("/")


def without_tracking(url: str) -> str:
    """An address fit to store and show: without tracking parameters or a fragment."""
    parts = urlsplit(url.strip())
    kept = [pair for pair in parts.query.split("&") if not _TRACKING.fullmatch(pair.split("=")[0])]
    return urlunsplit(parts._replace(query="&".join(kept), fragment=""))


def web_url(link: str | None, base: str = "") -> str | None:
    """`link` as an absolute http(s) address, or None if it is anything else."""
    if not link or not link.strip():
        return None
    try:
        absolute = urljoin(base, link.strip())
    except ValueError:
        return None
    return (
        absolute
        if absolute.lower().startswith(("http://", "https://")) and _split(absolute)
        else None
    )


def pasted_url(text: str) -> str | None:
    """What a user typed as an address: "example.org/news" is taken to be on https."""
    text = text.strip()
    url = web_url(text if _SCHEME.match(text) else "https://" + text)
    return None if url is None or re.search(r"[\s@]", urlsplit(url).netloc) else url


def with_query(url: str, /, **parameters: str | int) -> str:
    """`url` with more parameters, after any that it has."""
    return url + ("&" if "?" in url else "?") + urlencode(parameters)


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url if "://" in url else "//" + url.removeprefix("//"))
        parts.port  # noqa: B018 - raises on a port that is not a number
    except ValueError:
        return None
    return parts if parts.hostname else None


def _site(parts: SplitResult) -> str:
    host = _HOST_VARIANT.sub("", (parts.hostname or "").rstrip("."))
    return host if parts.port in (None, 80, 443) else f"{host}:{parts.port}"


def page_number(url: str, first: str) -> int | None:
    """2 for `/a/2`, `/a-2.html` or `/a?page=2` beside `/a`. None if `url` is no page of `first`."""
    (base, number), (first_base, _) = _without_page_number(url), _without_page_number(first)
    # An address may end in a number of its own, which is then no page.
    if number is not None and base == _page_key(first):
        return number
    is_marked = _PAGE_IN_QUERY.search(first) or _NAMED_PAGE_IN_PATH.search(_page_key(first))
    return number if is_marked and base == first_base else None


def _without_page_number(url: str) -> tuple[str, int | None]:
    if match := _PAGE_IN_QUERY.search(url):
        return _page_key(url[: match.start()] + url[match.end() :]), int(match[1])
    key = _page_key(url)
    match = _NAMED_PAGE_IN_PATH.search(key) or _PAGE_IN_PATH.search(key)
    return (key[: match.start()] + key[match.end() :], int(match[1])) if match else (key, None)


def _page_key(url: str) -> str:
    return re.sub(r"(?:\.\w{3,5}|/)(?=\?|$)", "", url_key(url))
