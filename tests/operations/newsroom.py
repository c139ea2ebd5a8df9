"""The fictional sample, as files to import."""

import json
from datetime import date

from topicsite.demo.sample import sample_outlets

LAST_DAY = date(2026, 3, 21)


def sample_as_jsonl(outlets=slice(None), articles=slice(None)):
    return "".join(
        json.dumps(_row(article), default=str) + "\n"
        for outlet in sample_outlets(LAST_DAY)[outlets]
        for article in outlet.articles[articles]
    )


def _row(article):
    def told(record, *names):
        return {name: getattr(record, name) for name in ("id", "published", "text", *names)}

    comments = [told(comment, "parent", "author") for comment in article.threads[0].comments]
    return told(article, "outlet", "url", "title") | {"comments": comments}
