"""Adding what a user pastes. Nothing here touches the network."""

from django.db import transaction

from scraping.urls import clean_url, home_url, pasted_url
from topicsite.corpus.identity.outlets import outlet_of_site
from topicsite.corpus.models import Listing, Outlet, ScrapePlan
from topicsite.support.errors import UserError

LONGEST_URL = 2000


@transaction.atomic
def add_source(url: str, name: str = "", site_url: str = "") -> Outlet:
    """Follow a home page, section, feed or sitemap, or track one article, from the next scrape."""
    url = checked_url(url)
    return add_listing(url, home_url(site_url or url), name).outlet


def checked_url(text: str) -> str:
    url = pasted_url(text)
    if url is None or len(url.encode(errors="replace")) > LONGEST_URL:
        raise UserError("Give a web address such as https://example.org, without a password in it.")
    return clean_url(url)


def add_listing(url: str, site_url: str, name: str = "") -> Listing:
    known = Listing.objects.filter(url=url).select_related("outlet").first()
    outlet = known.outlet if known else outlet_of_site(site_url, name)
    ScrapePlan.objects.get_or_create(outlet=outlet)
    pasted = {"origin": Listing.Origin.PASTED, "found_on": None}
    return Listing.objects.update_or_create(outlet=outlet, url=url, defaults=pasted)[0]
