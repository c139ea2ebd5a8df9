"""Pages, feeds and API replies for loopback sites. All text is fictional and model-written."""

import random
from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import escape

from tests.loopback import Answer

_WORDS = [
    "the",
    "council",
    "said",
    "that",
    "a",
    "new",
    "ferry",
    "timetable",
    "would",
    "be",
    "tried",
    "on",
    "the",
    "island",
    "route",
    "before",
    "winter",
    "and",
    "residents",
    "who",
    "rely",
    "on",
    "early",
    "crossings",
    "have",
    "asked",
    "for",
    "more",
    "buses",
    "from",
    "their",
    "harbour",
    "to",
    "school",
    "while",
    "engineers",
    "inspect",
    "an",
    "old",
    "pier",
    "after",
    "storms",
    "damaged",
    "its",
    "timber",
    "supports",
]


def paragraphs(seed, count=4):
    """Filler that reads as English to an extractor, and differs for each seed."""
    choose = random.Random(seed).choices
    return [f"{' '.join(choose(_WORDS, k=45)).capitalize()}." for _ in range(count)]


def as_html(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).replace(microsecond=0)


def article_page(title="Ferry fares rise", *, body=None, head="", after="", published=None):
    published = published or "2026-03-01T09:00:00+01:00"
    return page(
        f"<article><h1>{title}</h1>{as_html(paragraphs(title)) if body is None else body}</article>"
        + after,
        head=f'<title>{title}</title>{head}<meta property="article:published_time" '
        f'content="{published}">',
    )


def page(body, head=""):
    menu = '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'
    return f"<!doctype html><html><head>{head}</head><body>{menu}{body}</body></html>"


def rss(*items, link="/"):
    """Each item is a link, or a dictionary of elements."""
    rows = (
        "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in item.items())
        for item in ({"link": item} if isinstance(item, str) else item for item in items)
    )
    return (
        '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:atom="http://www.w3.org/2005/Atom">'
        f"<channel><title>Feed</title><link>{link}</link>"
        f"{''.join(f'<item>{row}</item>' for row in rows)}</channel></rss>"
    )


def sitemap(entries, *, index=False):
    """`entries` maps addresses to the day of their last change, or to None."""
    root, tag = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    rows = "".join(
        f"<{tag}><loc>{url}</loc>{f'<lastmod>{day}</lastmod>' if day else ''}</{tag}>"
        for url, day in entries.items()
    )
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>'


def wordpress_head(post_id):
    return (
        '<link rel="https://api.w.org/" href="/wp-json/">'
        f'<link rel="alternate" type="application/json" href="/wp-json/wp/v2/posts/{post_id}">'
    )


def wordpress_comment(number, text=None, parent=0):
    return {
        "id": number,
        "parent": parent,
        "author_name": f"Reader {number}",
        "date": "2026-03-01T11:00:00",
        "date_gmt": "2026-03-01T10:00:00",
        "content": {"rendered": f"<p>{text or f'Remark number {number}.'}</p>"},
        "link": f"https://gazette.test/#comment-{number}",
        "type": "comment",
    }


def wordpress_collection(request, items):
    size, number = int(request.query["per_page"]), int(request.query["page"])
    headers = {"X-WP-Total": len(items), "X-WP-TotalPages": -(-len(items) // size)}
    return Answer(items[(number - 1) * size : number * size], headers=headers)


def wpdiscuz(count, *comments):
    head = f'<div class="wpd-thread-info"><span class="wpdtc">{count}</span> Comments</div>'
    return f'<div id="wpdcom">{head}{"".join(comments)}</div>'


def wpdiscuz_comment(number, classes="", parent=None, text=None):
    text = text or f"Comment {number}."
    to = f'<div class="wpd-reply-to">Reply to&nbsp;<a href="#comment-{parent}">Ada Quill</a></div>'
    return f"""<div id="wpd-comm-{number}_0" class="comment depth-1 wpd-comment">
    <div class="wpd-comment-wrap wpd-blog-post_author {classes}">
    <div class="wpd-blog-post_author wpd-comment-label"><span>Author</span></div>
    <div id="comment-{number}" class="wpd-comment-right"><div class="wpd-comment-header">
    <div class="wpd-comment-author">Reader {number}</div>
    <div class="wpd-comment-date" title="1 March, 2026 7:56 pm">2 days ago</div></div>
    {to if parent else ""}<div class="wpd-comment-text"><p>{text}</p></div>
    <div class="wpd-comment-footer"><div class="wpd-vote-result">4</div><span>Reply</span></div>
    </div></div></div>"""


DISQUS_EMBED = (
    '<script>var embedVars = {"disqusShortname":"gazette","disqusIdentifier":"7 a\\/b"}</script>'
)


def disqus_page(*posts, more=False):
    shared = {
        "createdAt": "2026-03-01T10:00:00",
        "author": {"name": "Reader 1"},
        "likes": 3,
        "dislikes": 1,
    }
    return {
        "code": 0,
        "cursor": {"hasNext": more, "next": "c:1"},
        "response": [shared | p for p in posts],
    }
