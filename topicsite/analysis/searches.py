"""Saved searches, which follow their groups, outlets and topics through mergers and deletions."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlencode

from django.db import transaction

from topicsite.analysis.models.searches import SavedSearch
from topicsite.analysis.scope import Group, Scope, outlet_groups
from topicsite.corpus.cleaning import clean_line
from topicsite.corpus.search import Query
from topicsite.support.errors import UserError

MOST_QUERIES = 5


def checked(queries: Sequence[str]) -> list[str]:
    """Without the empty and the repeated. Raises a `UserError` unless all can be read."""
    distinct = list(dict.fromkeys(filter(None, map(clean_line, queries))))
    if len(distinct) > MOST_QUERIES:
        raise UserError(f"At most {MOST_QUERIES} searches can be compared.")
    for query in distinct:
        Query.parse(query)
    return distinct


def title_of(queries: Sequence[str], given: str = "") -> str:
    return (clean_line(given) or " · ".join(queries))[:200]


def address(queries: Sequence[str], scope: Scope) -> str:
    """The query string of the search page."""
    return f"{urlencode({'q': queries}, doseq=True)}&{scope.query}"


@transaction.atomic
def save_search(name: str, queries: Sequence[str], scope: Scope) -> SavedSearch:
    """Saving the same search again only renames it."""
    if not (queries := checked(queries)):
        raise UserError("Give a word to search for.")
    same = (s for s in SavedSearch.objects.all() if s.queries == queries and scope_of(s) == scope)
    saved = next(same, SavedSearch(queries=queries))
    saved.name = title_of(queries, name or saved.name)
    saved.limits = scope.to_json() | {"outlets": scope.single_outlets}
    saved.groups = scope.groups
    saved.save()
    return saved


def scope_of(saved: SavedSearch) -> Scope:
    """A group counts as it is today or, if it is gone, as it was when the search was saved."""
    scope = Scope.from_json(saved.limits).following_merges()
    today = {group.id: group for group in outlet_groups() if group.outlets} if saved.groups else {}
    groups = [today.get(pk) or Group(pk, name, outlets) for pk, name, outlets in saved.groups]
    outlets = (*scope.outlets, *(pk for group in groups for pk in group.outlets))
    return replace(scope, outlets=outlets, groups=tuple(g for g in groups if g.id in today))


def follow_merged_outlet(source_id: int, target_id: int) -> None:
    def moved(outlets: list[int]) -> list[int]:
        return [target_id if pk == source_id else pk for pk in outlets]

    for saved in SavedSearch.objects.all():
        saved.limits["outlets"] = moved(saved.limits.get("outlets", []))
        saved.groups = [[pk, name, moved(outlets)] for pk, name, outlets in saved.groups]
        saved.save(update_fields=["limits", "groups"])
