"""Renames, groups, merges and deletes outlets. Pseudonyms stay as they are, and erasures hold."""

from collections.abc import Callable, Collection
from itertools import count

from django.db import transaction

from topicsite.corpus.identity.articles import KnownArticles, merged_id
from topicsite.corpus.identity.outlets import clean_name, find_group, inherited_keys, name_key
from topicsite.corpus.identity.tombstones import Tombstones
from topicsite.corpus.models import (
    Article,
    ArticleVersion,
    FormerName,
    Outlet,
    OutletGroup,
    ScrapePlan,
)
from topicsite.corpus.models.published import StoredTime
from topicsite.corpus.storing.articles import gaps_filled, keep_version, update_article
from topicsite.corpus.storing.comments import ThreadWriter
from topicsite.support.bulk import taking_turns
from topicsite.support.errors import UserError
from topicsite.support.progress import Progress, silent

LONGEST_GROUP_NAME = 100
_ARTICLES_AT_ONCE = 50
_MERGED_FIELDS = ["url", "url_key", "title", "byline", "text", "day", *StoredTime._fields]

OnDuplicate = Callable[[Article, Article, dict[str, str]], None]
"""Called with a copy that is about to go, the article that stays, and its comments' ids there."""


def check_name(outlet: Outlet, name: str) -> None:
    if not clean_name(name):
        raise UserError("An outlet needs a name.")
    others = Outlet.objects.exclude(pk=outlet.pk)
    former = FormerName.objects.filter(name=name_key(name), outlet__in=others).first()
    if former or any(name_key(other.name) == name_key(name) for other in others):
        raise UserError("Another outlet has, or had, this name. To join the two, merge them.")


@transaction.atomic
def rename_outlet(outlet_id: int, name: str) -> None:
    outlet = Outlet.objects.select_for_update().get(pk=outlet_id)
    check_name(outlet, name)
    inherited = inherited_keys().get(name_key(name), [])
    outlet.pseudonym_keys = list(dict.fromkeys([*outlet.keys, *inherited]))
    _remember_name(outlet.name, outlet)
    FormerName.objects.filter(name=name_key(name)).delete()
    outlet.name = clean_name(name)
    outlet.save()


@transaction.atomic
def save_group(name: str, outlet_ids: Collection[int], pk: int | None = None) -> OutletGroup:
    """Changes the group `pk`, or adds one. Adding the same group again changes nothing."""
    name, members = clean_name(name), set(Outlet.objects.filter(pk__in=outlet_ids))
    if not 0 < len(name) <= LONGEST_GROUP_NAME:
        raise UserError(f"A group needs a name of at most {LONGEST_GROUP_NAME} characters.")
    if not members:
        raise UserError("A group needs at least one outlet.")
    if pk is not None and not OutletGroup.objects.filter(pk=pk).exists():
        raise UserError("This group has been deleted.")
    if (namesake := find_group(name)) and namesake.pk != pk:
        if pk is None and set(namesake.outlets.all()) == members:
            return namesake
        raise UserError(f"There is already a group named “{namesake}”.")
    group = OutletGroup(pk=pk, name=name)
    group.save()
    group.outlets.set(members)
    return group


@transaction.atomic
def delete_outlet(outlet_id: int) -> None:
    """Keeps only its names and keys, so that it does not come back with erased commenters."""
    for outlet in Outlet.objects.filter(pk=outlet_id):
        _remember_name(outlet.name, outlet)
        outlet.former_names.update(pseudonym_keys=outlet.keys)
        outlet.delete()


def merge_outlet(
    source_id: int, target_id: int, on_duplicate: OnDuplicate, progress: Progress = silent
) -> None:
    """Moves all of the source into the target. If it is stopped, running it again goes on."""
    total = Article.objects.filter(outlet=source_id).count()
    for done in taking_turns(count(step=_ARTICLES_AT_ONCE)):
        progress("Moving articles", done, total)
        with transaction.atomic():
            both = Outlet.objects.select_for_update().order_by("pk").in_bulk([source_id, target_id])
            if len(both) < 2:
                raise UserError("One of the two outlets no longer exists.")
            source, target = both[source_id], both[target_id]
            target.pseudonym_keys = list(dict.fromkeys([*target.keys, *source.keys]))
            target.url = target.url or source.url
            target.save()
            articles = list(source.articles.select_for_update().order_by("pk")[:_ARTICLES_AT_ONCE])
            for article in articles:
                _move_article(article, target, on_duplicate)
            if not articles:
                _move_scraping(source, target)
                target.groups.add(*source.groups.all())
                source.former_names.update(outlet=target)
                _remember_name(source.name, target)
                source.delete()
                return


def _remember_name(name: str, outlet: Outlet) -> None:
    FormerName.objects.update_or_create(name=name_key(name), defaults={"outlet": outlet})


def _move_article(article: Article, target: Outlet, on_duplicate: OnDuplicate) -> None:
    fields = {name: value for name in _MERGED_FIELDS if (value := getattr(article, name))}
    if not article.published:
        del fields["day"]
    if article.has_own_id or not article.url:
        fields |= {"source_id": article.source_id, "has_own_id": article.has_own_id}
    known = KnownArticles.read({target: [fields]})[target]
    if (kept := known.find(fields)) is None:
        source_id = article.source_id
        if known.has_id(source_id):
            source_id = merged_id(source_id, article.outlet.keys[0])
        tombstones = Tombstones(article).read()
        article.outlet, article.source_id = target, source_id
        article.save()
        tombstones.save()
        return

    if known.has_id(article.source_id):
        fields = {name: fields[name] for name in _MERGED_FIELDS if name in fields}
    update_article(kept, gaps_filled(kept, fields))
    versions = [*article.versions.values_list("title", "text"), (article.title, article.text)]
    for title, text in versions:
        if text and text != kept.text:
            keep_version(kept, title, text, ArticleVersion.State.SET_ASIDE)
    on_duplicate(article, kept, ThreadWriter.locking(kept).absorb(article))
    article.pages.update(article=kept)
    article.delete()


def _move_scraping(source: Outlet, target: Outlet) -> None:
    if not hasattr(target, "plan") and (plan := ScrapePlan.objects.filter(outlet=source).first()):
        plan.outlet = target
        plan.save()
    moving = source.listings.exclude(url__in=target.listings.values("url"))
    moving.exclude(found_on__in=moving).update(found_on=None)
    moving.update(outlet=target)
    source.pages.exclude(key__in=target.pages.values("key")).update(outlet=target)
    source.reports.update(outlet=target)
