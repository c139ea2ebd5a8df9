from datetime import UTC, datetime

import pytest

from tests.dashboard.labelled import general, labelled_article, off_topic, specific
from tests.factories import comment


def at(hour):
    return datetime(2026, 3, 1, hour, tzinfo=UTC)


@pytest.fixture
def article(db):
    """Each comment's text starts with its id."""
    original = "https://ledger.example/a1#fare"
    return labelled_article(
        [
            (
                comment("fare", "fare: Too dear.", published=at(10), votes=2, url=original),
                specific(1),
            ),
            (comment("loose", "loose: Boats in general.", published=at(11)), general(0.5)),
            (comment("spam", "spam: Buy watches.", published=at(12), votes=-3), off_topic()),
            (
                comment(
                    "both",
                    "both: Über dear, and the hospital?",
                    parent="fare",
                    published=at(13),
                    votes=9,
                ),
                specific(1, 2),
            ),
            (
                comment("drift", "drift: My cat.", parent="both", published=at(14)),
                off_topic(0.3, "has drifted"),
            ),
            (comment("whole", "whole: A fair report.", parent="gone", published=at(15)), general()),
            (comment("new", "new: Just in.", published=at(16)), None),
        ]
    )


@pytest.fixture(autouse=True)
def readable(settings):
    settings.PUBLIC = True
