"""The query parameters that lists share, and the page that they answer with."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from typing import Annotated, Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from pydantic import ValidationInfo, field_validator

from models_core.text.language import LANGUAGE_CODE
from topicsite.analysis.scope import Scope
from topicsite.analysis.searches import checked
from topicsite.corpus.search import search
from topicsite.queries.exports import Row, rows_by_id
from topicsite.support.errors import UserError

Item = TypeVar("Item")
Key = Annotated[int, Field(ge=0, lt=2**63)]


class Page(Schema, Generic[Item]):
    count: int | None = Field(description="Null if a search matches too many to count.")
    next: str | None = Field(description="The path of the next page, if there is one.")
    items: list[Item]


class Paging(Schema):
    limit: int = Field(100, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)

    def page(
        self,
        request: HttpRequest,
        records: QuerySet[Any],
        rows_of: Callable[..., Iterable[Row]],
        words: str = "",
    ) -> dict[str, Any]:
        """With `words`, only records that match, best first."""
        records, count = search(records, words) if words else (records, records.count())
        # Skipping to the offset is quick as long as only keys are read.
        keys = list(records.values_list("pk", flat=True)[self.offset :][: self.limit + 1])
        rows = rows_by_id(keys[: self.limit], records.model, rows_of)
        return self._answer(request, list(rows), count, len(keys) > self.limit)

    def slice(self, request: HttpRequest, items: list[Any]) -> dict[str, Any]:
        end = self.offset + self.limit
        return self._answer(request, items[self.offset : end], len(items), end < len(items))

    def _answer(
        self, request: HttpRequest, items: list[Any], count: int | None, has_more: bool
    ) -> dict[str, Any]:
        following = request.GET.copy()
        following["offset"] = str(self.offset + self.limit)
        path = f"{request.path}?{following.urlencode()}"
        return {"count": count, "next": path if has_more else None, "items": items}


class ScopeFilters(Paging):
    outlet: list[Key] = Field([], description="Primary keys; repeat it for several.")
    group: list[Key] = Field([], description="Primary keys of groups, whose outlets are added.")
    start: date | None = Field(None, alias="from", description="Of the article's publication.")
    end: date | None = Field(None, alias="to", description="The last day, itself included.")
    language: str = Field("", pattern=LANGUAGE_CODE, description="Of the article, such as de.")
    q: str = Field("", description="A search that the articles match.")

    @field_validator("end")
    @classmethod
    def _not_before_the_start(cls, end: date | None, info: ValidationInfo) -> date | None:
        if end and (start := info.data.get("start")) and start > end:
            raise ValueError("“from” is after “to”")
        return end

    @field_validator("q")
    @classmethod
    def _readable(cls, q: Any) -> Any:
        try:
            checked([q] if isinstance(q, str) else q)
        except UserError as error:
            raise ValueError(error) from None
        return q

    @property
    def scope(self) -> Scope:
        subjects = self.model_dump(include={"topic", "story", "article"})
        scope = Scope(tuple(self.outlet), self.start, self.end, language=self.language, **subjects)
        return replace(scope, words=self.q).with_groups(self.group)


class SearchFilters(ScopeFilters):
    q: str = Field("", description='Words, "phrases", OR, -not, brackets and prefix*.')
    topic: Key | None = None

    @property
    def scope(self) -> Scope:
        """Here `q` searches the listed records themselves, which may be comments."""
        return replace(super().scope, words="")
