"""The digest's page, its part of the overview, and its Atom feed."""

from dataclasses import replace
from datetime import date, datetime, time
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.feedgenerator import Atom1Feed
from django.views.decorators.http import require_safe
from markdown import markdown

from topicsite.access.accounts import issue_feed_token, user_for_token
from topicsite.access.decorators import readers_may_post
from topicsite.analysis.scope import Scope
from topicsite.dashboard.common.forms import DayField, ScopeForm
from topicsite.digest import editions, visits
from topicsite.digest.models import Edition
from topicsite.digest.text import as_markdown, title_of
from topicsite.queries.digest import MOST_THREADS, Digest, Moment, find_contents
from topicsite.support.errors import UserError

ENTRIES_ON_OVERVIEW, ENTRIES_ON_PAGE = 3, 50
MOST_COMMENTS = 300_000
# With more than this in a week, the overview does not wait for its digest, which follows by itself.
MOST_COMMENTS_INLINE = 20_000
_FEED_ENTRIES = 7


class DigestForm(ScopeForm):
    since = DayField()


def digest_context(
    request: HttpRequest, scope: Scope, most: int = ENTRIES_ON_OVERVIEW, since: Moment | None = None
) -> dict[str, Any]:
    """Of the scope's outlets on any day: since the user's last visit, unless `since` is given."""
    scope, occasion = replace(scope, start=None, end=None), ""
    if since is None:
        since, occasion = _start_for(request)
    contents = find_contents(since, scope, most_queries=2 * most)
    digest = Digest(since.time, contents, min(most, MOST_THREADS), most, request.user.is_staff)
    return {"digest": digest, "occasion": occasion, "digest_scope": scope}


def is_quick(scope: Scope) -> bool:
    start = timezone.localdate() - visits.LONGEST_ABSENCE
    return _comments_since(start, scope) <= MOST_COMMENTS_INLINE


def _comments_since(day: date, scope: Scope) -> int:
    articles = replace(scope, start=day, end=None).articles()
    return articles.aggregate(all=Sum("comment_count", default=0))["all"]


def _start_for(request: HttpRequest) -> tuple[Moment, str]:
    visit = visits.last_visit(request.user) if request.user.is_authenticated else None
    if visit is None:
        return Moment.days_ago(1), "yesterday"
    if visit.time < timezone.now() - visits.LONGEST_ABSENCE:
        return Moment.days_ago(visits.LONGEST_ABSENCE.days), "a week ago"
    return visit, "your last visit"


def index(request: HttpRequest) -> HttpResponse:
    form = DigestForm.read(request.GET)
    scope, since = form.scope(), None
    if day := form.cleaned_data["since"]:
        if day.year < 1900 or _comments_since(day, scope) > MOST_COMMENTS:
            raise UserError(
                f"This page reads up to {MOST_COMMENTS:,} comments. Choose a later day or fewer "
                "outlets, or ask the admin to run `topicsite digest`."
            )
        since = Moment(datetime.combine(day, time(), settings.DIGEST_AT.tzinfo))
    context = digest_context(request, scope, ENTRIES_ON_PAGE, since)
    context |= {"scope": context["digest_scope"], "since": day, "latest": scope.latest(1).end}
    return render(request, "digest/index.html", context)


@readers_may_post
@login_required
def subscribe(request: HttpRequest) -> HttpResponse:
    """Makes or revokes the user's own feed address. A second click or a reload makes no other."""
    assert request.user.is_authenticated
    tokens, address = request.user.api_tokens.filter(is_for_feed=True), ""
    if request.method == "POST" and "revoke" in request.POST:
        tokens.delete()
        messages.success(request, "The feed’s address no longer works.")
        return redirect("digest:subscribe")
    if request.method == "POST" and (token := issue_feed_token(request.user)):
        address = request.build_absolute_uri(reverse("digest:feed", query={"token": token}))
        if editions.is_due():
            editions.publish()
    context = {
        "address": address,
        "token": tokens.first(),
        "at": settings.DIGEST_AT,
        "destinations": len(settings.DIGEST_URLS),
    }
    return render(request, "digest/subscribe.html", context)


@login_not_required
@require_safe
def feed(request: HttpRequest) -> HttpResponse:
    """Behind a token on a public site too, since staff's feed names the sources that fail."""
    if not (user := user_for_token(request.GET.get("token", ""), for_feed=True)):
        raise Http404
    site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
    page = site + reverse("digest:index")
    atom = Atom1Feed("Topicsite digest", page, "", author_name="Topicsite", language="en")
    for edition in Edition.objects.all()[:_FEED_ENTRIES]:
        if digest := editions.digest_of(edition, user.is_staff):
            day = edition.since.astimezone(settings.DIGEST_AT.tzinfo).date()
            atom.add_item(
                title_of(edition.time),
                f"{page}?since={day}",
                markdown(as_markdown(digest, site)),
                unique_id=f"{page}#{edition.time:%Y%m%dT%H%M%S}-{edition.number}",
                pubdate=edition.time,
                updateddate=edition.time,
            )
    return HttpResponse(atom.writeString("utf-8"), content_type=atom.content_type)
