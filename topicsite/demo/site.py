"""One sample outlet, answering as a small WordPress site would."""

import math
from dataclasses import replace
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django.http import HttpResponse, HttpResponseNotFound, JsonResponse
from django.template.loader import render_to_string
from django.utils.feedgenerator import Rss201rev2Feed
from django.utils.html import format_html, json_script
from django.utils.safestring import SafeString

from scraping.markup import QUOTE_MARK
from scraping.records import Article, Comment
from topicsite.demo.sample import SampleOutlet

_MOST_PER_PAGE = 100


class Site:
    def __init__(self, outlet: SampleOutlet, home: str) -> None:
        self._context = {"outlet": outlet, "home": home}
        self._outlet, self._home = outlet, home
        self._posts = {
            path: replace(article, url=home + path.lstrip("/"))
            for article in reversed(outlet.articles)
            for path in [urlsplit(article.url).path]
        }

    def respond(self, target: str) -> HttpResponse:
        path, _, query = target.partition("?")
        if path == "/":
            return self._page("demo/home.html", posts=self._posts.values())
        if path == "/robots.txt":
            return HttpResponse("User-agent: *\nDisallow: /wp-admin/\n", "text/plain")
        if path == "/feed/":
            return self._feed()
        if path == "/wp-json/wp/v2/comments":
            return self._comments(dict(parse_qsl(query)))
        if post := self._posts.get(path):
            comments = [(comment, _markup(comment.text)) for comment in post.threads[0].comments]
            context = {"content": _markup(post.text), "comments": comments}
            json_ld = _json_ld(post) if _has_votes(post) else ""
            return self._page("demo/article.html", post=post, json_ld=json_ld, **context)
        return HttpResponseNotFound("There is no such page.", "text/plain")

    def _page(self, template: str, **context: Any) -> HttpResponse:
        return HttpResponse(render_to_string(template, self._context | context))

    def _feed(self) -> HttpResponse:
        about = f"{self._outlet.motto}. Fictional and model-written."
        feed = Rss201rev2Feed(self._outlet.name, self._home, about, language="en")
        for post in self._posts.values():
            feed.add_item(
                post.title,
                post.url,
                post.text.partition("\n")[0],
                author_name=post.byline,
                pubdate=post.published,  # type: ignore[arg-type]
            )
        return HttpResponse(feed.writeString("utf-8"), feed.content_type)

    def _comments(self, query: dict[str, str]) -> HttpResponse:
        page, size = query.get("page", "1"), query.get("per_page", "10")
        if not (_is_within(page, 10**6) and _is_within(size, _MOST_PER_PAGE)):
            error = {
                "code": "rest_invalid_param",
                "message": "Invalid parameter(s): page, per_page",
            }
            return JsonResponse(error, status=HTTPStatus.BAD_REQUEST)
        comments = [
            _rest_comment(post, comment)
            for post in self._posts.values()
            if query.get("post", post.id) == post.id and not _has_votes(post)
            for comment in post.threads[0].comments
        ]
        order = "id" if query.get("orderby") == "id" else "date_gmt"
        comments.sort(key=lambda comment: comment[order], reverse=query.get("order") != "asc")
        paging = {
            "X-WP-Total": str(len(comments)),
            "X-WP-TotalPages": str(math.ceil(len(comments) / int(size))),
        }
        shown = comments[(int(page) - 1) * int(size) :][: int(size)]
        return JsonResponse(shown, safe=False, headers=paging)


def _is_within(number: str, most: int) -> bool:
    return number.isdecimal() and 1 <= int(number) <= most


def _has_votes(post: Article) -> bool:
    """WordPress's API has no votes, so such a thread is served as a plug-in's, in the page."""
    return any(comment.votes for comment in post.threads[0].comments)


def _json_ld(post: Article) -> SafeString:
    comments = [
        {
            "@type": "Comment",
            "identifier": comment.id,
            "parentItem": comment.parent,
            "author": comment.author,
            "datePublished": comment.published,
            "url": f"{post.url}#comment-{comment.id}",
            "upvoteCount": comment.votes or 0,
            "text": _markup(comment.text),
        }
        for comment in post.threads[0].comments
    ]
    article = {"@context": "https://schema.org", "@type": "NewsArticle", "headline": post.title}
    script = json_script(article | {"commentCount": len(comments), "comment": comments})
    return SafeString(script.replace("application/json", "application/ld+json", 1))


def _rest_comment(post: Article, comment: Comment) -> dict[str, Any]:
    return {
        "id": int(comment.id),
        "post": int(post.id),
        "parent": int(comment.parent or 0),
        "author_name": comment.author,
        "date_gmt": f"{comment.published:%Y-%m-%dT%H:%M:%S}",
        "content": {"rendered": _markup(comment.text)},
        "link": f"{post.url}#comment-{comment.id}",
        "status": "approved",
        "type": "comment",
    }


def _markup(text: str) -> SafeString:
    paragraphs = (
        format_html("<blockquote><p>{}</p></blockquote>", paragraph.removeprefix(QUOTE_MARK))
        if paragraph.startswith(QUOTE_MARK)
        else format_html("<p>{}</p>", paragraph)
        for paragraph in text.split("\n\n")
    )
    return SafeString("\n".join(paragraphs))
