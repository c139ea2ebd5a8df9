"""Keeping one page's or listing's failure from stopping the rest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import django.db

from scraping.errors import ScrapeError, StoppedError
from topicsite.support.errors import UserError

logger = logging.getLogger(__name__)


@contextmanager
def as_scrape_error(url: str) -> Iterator[None]:
    """Pages are other people's input and can trip any parser. Our own troubles pass through."""
    try:
        yield
    except (ScrapeError, StoppedError, UserError, django.db.Error, OSError, MemoryError):
        raise
    except Exception as error:
        logger.warning("Could not read %s", url.partition("?")[0], exc_info=True)
        raise ScrapeError(f"This could not be read ({type(error).__name__}).") from error
