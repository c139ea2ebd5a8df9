"""The kinds of job. A higher layer adds its own to `KINDS` when its app is ready."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from topicsite.corpus.models import Article, Outlet
from topicsite.jobs import handlers

INTAKE, ANALYSIS = "intake", "analysis"
# Scraping waits on other servers, so many run side by side. An analysis uses every core itself.
THREADS = {INTAKE: 8, ANALYSIS: 1}
RESULTS_LOCK = "results"


@dataclass(frozen=True)
class Kind:
    title: str | Callable[..., str]
    """Fixed, or made from the job's arguments."""
    handler: Callable[..., Any]
    """Takes the attempt and the arguments, returns a result for JSON, and is safe to repeat."""
    queue: str = ANALYSIS
    lock: str = ""
    """Jobs that share a lock never run at the same time. It may name arguments, in braces."""
    joins_running: bool = True
    """Whether asking again while it runs is answered by that run."""
    follow_up: str = ""
    every: timedelta | None = None

    def describe(self, arguments: dict[str, Any]) -> str:
        return self.title if isinstance(self.title, str) else self.title(**arguments)


def _intake(title: str | Callable[..., str], handler: Callable[..., Any], lock: str = "") -> Kind:
    return Kind(title, handler, INTAKE, lock, follow_up="analyze")


def outlet_name(outlet_id: int) -> str:
    return str(Outlet.objects.filter(pk=outlet_id).first() or "a deleted outlet")


def _article_name(article_id: int) -> str:
    return str(Article.objects.defer("text").filter(pk=article_id).first() or "a deleted article")


KINDS = {
    "scrape_all": _intake("Scrape all outlets", handlers.scrape_all),
    "scrape_outlet": _intake(
        lambda outlet_id, **how: f"Scrape {outlet_name(outlet_id)}",
        handlers.scrape_outlet,
        lock="outlet {outlet_id}",
    ),
    "scrape_article": _intake(
        lambda article_id: f"Scrape “{_article_name(article_id)}”", handlers.scrape_article
    ),
    "scrape_url": _intake(lambda url, **how: f"Scrape {url}", handlers.scrape_url),
    "fetch_texts": _intake("Fetch missing texts", handlers.fetch_texts),
    "retry_texts": _intake("Try missing texts again", handlers.retry_texts),
    "import": _intake("Import a file", handlers.import_upload),
    # A running analysis has already chosen its articles, so newer ones need another.
    "analyze": Kind("Analysis", handlers.analyze, lock=RESULTS_LOCK, joins_running=False),
    "link_batch": Kind("Tie a batch of comments to sentences", handlers.link_batch),
    "theme_run": Kind("Theme model run", handlers.theme_run),
}
