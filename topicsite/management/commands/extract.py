"""Print the article in each saved HTML page, as one line of JSON."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from topicsite.management import base
from topicsite.support.errors import UserError


class Command(base.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE.html")

    def handle(self, *args: Any, **options: Any) -> None:
        from models_core.text.language import detect_language
        from scraping.errors import ScrapeError
        from scraping.extraction.article import extract
        from scraping.page import Page
        from scraping.records import Article

        unread = []
        for path in options["files"]:
            try:
                extraction = extract(Page.from_file(path))
                article, problem = extraction.article, extraction.wall and extraction.wall.value
            except ScrapeError as error:
                article, problem = Article(), str(error)
                unread.append(f"{path}: {error}")
            # Also for a file that failed, so that the lines stay in step with the arguments.
            line = {
                "file": str(path),
                "url": article.url,
                "title": article.title,
                "byline": article.byline,
                "published": article.published and article.published.isoformat(),
                "language": detect_language(article.text),
                "text": article.text,
                "problem": problem,
            }
            self.stdout.write(json.dumps(line, ensure_ascii=False))
        if unread:
            raise UserError("\n".join(unread))
