"""What scraping remembers between runs. Workers share nothing but these tables."""

from collections.abc import Collection
from datetime import date, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from scraping.urls import pasted_url
from topicsite.corpus.models.articles import Article, Outlet

FEWEST_MINUTES, MOST_MINUTES = 5, 365 * 24 * 60


def validate_interval(minutes: int) -> None:
    if minutes and not FEWEST_MINUTES <= minutes <= MOST_MINUTES:
        raise ValidationError(
            f"Choose from {FEWEST_MINUTES} minutes to a year ({MOST_MINUTES}), or 0 for never."
        )


def validate_backfill(day: date) -> None:
    if day > timezone.localdate():
        raise ValidationError("Choose a day in the past.")


def validate_selector(css: str) -> None:
    from lxml.cssselect import CSSSelector, SelectorError

    try:
        CSSSelector(css, translator="html")
    except SelectorError as error:
        raise ValidationError(f"This is not a CSS selector that can be used: {error}") from None


def validate_token_host(url: str) -> None:
    """A token crosses the internet only encrypted."""
    from scraping.fetching.connections import is_listed

    parts = urlsplit(url if pasted_url(url) == url else "")
    if not parts.hostname or parts.query or parts.fragment:
        raise ValidationError("Give an address such as https://comments.example.org.")
    is_private = is_listed(parts.hostname, parts.port or 80, settings.FETCH_ALLOW)
    if parts.scheme != "https" and not is_private:
        raise ValidationError("Use https, or name a private host in TOPICSITE_FETCH_ALLOW.")


def _token(name: str, help_text: str) -> models.CharField:
    whole = RegexValidator(r"\A[!-~]+\Z", "Paste the token alone, without spaces.")
    return models.CharField(
        name, max_length=4000, blank=True, validators=[whole], help_text=help_text
    )


def _selector(help_text: str) -> models.CharField:
    return models.CharField(
        max_length=300, blank=True, validators=[validate_selector], help_text=help_text
    )


class ScrapePlan(models.Model):
    """How an outlet is followed. An outlet that came from a file has none."""

    outlet = models.OneToOneField(Outlet, models.CASCADE, primary_key=True, related_name="plan")
    interval_minutes = models.PositiveIntegerField(
        "minutes between scrapes",
        default=60,
        validators=[validate_interval],
        help_text=f"At least {FEWEST_MINUTES}. 0 scrapes only when asked.",
    )
    backfill_to = models.DateField(
        null=True,
        blank=True,
        validators=[validate_backfill],
        help_text="Fetch every article back to this date, where a sitemap or an API lists them.",
    )
    hacker_news = models.BooleanField(
        "add Hacker News threads",
        default=False,
        help_text="Sends each article's address to Hacker News's search service.",
    )
    bluesky = models.BooleanField(
        "add Bluesky posts",
        default=False,
        help_text="Posts that link an article, with their replies. Sends its address to Bluesky.",
    )
    coral_url = models.CharField(
        "Coral's address",
        max_length=300,
        blank=True,
        validators=[validate_token_host],
        help_text="Your Coral server, as https://comments.example.org. The token goes only there.",
    )
    coral_token = _token("Coral token", "An administrator's, from coral-cli token:create.")
    openweb_token = _token("OpenWeb token", "The export token in OpenWeb's settings.")
    comment_selector = _selector("For other comment systems: one whole comment, as li.comment.")
    text_selector = _selector("Within a comment: its text. Empty takes all of it.")
    author_selector = _selector("Within a comment: its author.")
    time_selector = _selector("Within a comment: its time.")
    votes_selector = _selector("Within a comment: its votes.")
    next_page_selector = _selector("The link to the next page of comments.")

    def __str__(self) -> str:
        return f"Scraping of {self.outlet}"

    @property
    def interval(self) -> timedelta:
        """Within bounds, whatever is stored."""
        return timedelta(minutes=min(max(self.interval_minutes, FEWEST_MINUTES), MOST_MINUTES))


class Listing(models.Model):
    """An address that names an outlet's articles: a front page, a feed, a sitemap or an API."""

    class Origin(models.TextChoices):
        PASTED = "pasted"
        ADVERTISED = "advertised"
        GUESSED = "guessed"

    outlet = models.ForeignKey(Outlet, models.CASCADE, related_name="listings")
    url = models.TextField()
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.PASTED)
    found_on = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="found"
    )
    kind = models.CharField(max_length=12, blank=True, help_text="Empty until it has been read.")
    problem = models.TextField(blank=True)
    # For conditional requests. Saved only once every entry has its TrackedPage.
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    read_at = models.DateTimeField(null=True, blank=True)
    read_back_to = models.DateField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["outlet", "url"], name="one_listing_per_url")
        ]

    def __str__(self) -> str:
        return self.url


class TrackedPage(models.Model):
    """An address that may hold an article, and what came of visiting it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        STORED = "stored"
        FAILED = "failed"
        NOT_AN_ARTICLE = "not an article"
        VARIANT = "variant", "another address of a stored article"
        TOO_OLD = "too old", "older than the backfill date"

    outlet = models.ForeignKey(Outlet, models.CASCADE, related_name="pages", db_index=False)
    url = models.TextField()
    key = models.TextField(db_index=True, help_text="Equal for variants of a URL.")
    state = models.CharField(max_length=14, choices=State, default=State.WAITING)
    # The row outlives its article, so that one deleted by hand is not fetched again.
    article = models.ForeignKey(
        Article, models.SET_NULL, null=True, blank=True, related_name="pages"
    )
    dated = models.DateTimeField(default=timezone.now, help_text="Publication, as best known.")
    visited_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True, help_text="Empty if no visit is planned.")
    failures = models.PositiveSmallIntegerField(default=0, help_text="In a row.")
    problem = models.TextField(blank=True, help_text="Why the last visit failed, if it did.")
    note = models.TextField(blank=True, help_text="What keeps comments from being read, by line.")
    platforms = models.CharField(max_length=200, blank=True)
    guid = models.TextField(blank=True, db_index=True, help_text="A feed's id for the article.")
    listed = models.JSONField(default=dict, blank=True, help_text="What its listings said of it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["outlet", "key"], name="one_page_per_key")]
        indexes = [
            models.Index(fields=["outlet", "due_at"], name="pages_due"),
            models.Index(fields=["outlet", "visited_at"], name="pages_visited"),
            models.Index(fields=["outlet", "state", "dated"], name="pages_by_state"),
        ]

    def __str__(self) -> str:
        return self.url


class ReportQuerySet(models.QuerySet["ScrapeReport"]):
    def whole(self) -> "ReportQuerySet":
        return self.filter(is_whole=True)

    def concluded(self) -> "ReportQuerySet":
        """Those that tell whether an outlet can be read."""
        return self.whole().filter(is_finished=True)


class ScrapeReport(models.Model):
    """One scrape of an outlet. It is saved with each page, so its counts survive a restart."""

    outlet = models.ForeignKey(Outlet, models.CASCADE, related_name="reports")
    # No foreign key: the corpus knows nothing of jobs.
    job_id = models.BigIntegerField(null=True, blank=True, db_index=True)
    is_whole = models.BooleanField(default=True, help_text="False if only some pages were meant.")
    is_finished = models.BooleanField(default=True)
    is_dismissed = models.BooleanField(default=False, help_text="Staff know of its problem.")
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(default=timezone.now, help_text="Or its latest step.")
    problem = models.TextField(blank=True, help_text="Empty if the scrape succeeded.")
    new = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    known = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    new_comments = models.PositiveIntegerField(default=0)
    changed_comments = models.PositiveIntegerField(default=0)
    removed_comments = models.PositiveIntegerField(default=0)

    objects = ReportQuerySet.as_manager()

    class Meta:
        ordering = ["-finished_at", "-pk"]

    def __str__(self) -> str:
        return (
            f"articles: {self.new:,} new, {self.changed:,} edited, {self.known:,} known, "
            f"{self.failed:,} failed; comments: {self.new_comments:,} new, "
            f"{self.changed_comments:,} changed, {self.removed_comments:,} removed"
        )


def total_of(reports: Collection[ScrapeReport]) -> ScrapeReport:
    """Their counts added up, in a report that is not stored."""
    names = [
        f.name for f in ScrapeReport._meta.fields if isinstance(f, models.PositiveIntegerField)
    ]
    return ScrapeReport(**{name: sum(getattr(each, name) for each in reports) for name in names})


class HostTurn(models.Model):
    """The workers' shared rate limit: when a host may get its next request."""

    host = models.CharField(max_length=300, primary_key=True)
    opens_at = models.DateTimeField()
    seconds = models.FloatField(default=0, help_text="How long it was closed for.")

    def __str__(self) -> str:
        return self.host
