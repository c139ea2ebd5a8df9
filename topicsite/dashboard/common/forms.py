"""Forms for the parameters in an address. A value that cannot be meant gets a page that says so."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, ClassVar, Self

from django import forms
from django.core.paginator import Page
from django.http import HttpRequest, QueryDict

from models_core.text.language import LANGUAGE_CODE
from topicsite.analysis.scope import Scope
from topicsite.support.errors import UserError
from topicsite.support.paging import Paginator


class NumberField(forms.IntegerField):
    """A primary key or a count. Larger numbers overflow a database's integers."""

    default_error_messages = dict.fromkeys(["invalid", "min_value", "max_value"], "a whole number")

    def __init__(self) -> None:
        super().__init__(required=False, min_value=0, max_value=2**63 - 1)


class NumbersField(NumberField):
    """A parameter that may be repeated."""

    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> list[int]:
        return [NumberField.clean(self, each) for each in value if each.strip()]


class DayField(forms.DateField):
    def __init__(self) -> None:
        messages = {"invalid": "a date such as 2026-03-31"}
        super().__init__(required=False, input_formats=["%Y-%m-%d"], error_messages=messages)


class LanguageField(forms.RegexField):
    def __init__(self) -> None:
        messages = {"invalid": "a language’s code, such as de"}
        super().__init__(LANGUAGE_CODE, required=False, error_messages=messages)


class OptionField(forms.TypedChoiceField):
    """Takes the options' values, or a mapping from them to their labels."""

    def __init__(self, options: Iterable[str], default: str = "", label: str | None = None) -> None:
        labels = options if isinstance(options, Mapping) else {each: each for each in options}
        messages = {"invalid_choice": f"one of: {', '.join(filter(None, labels))}"}
        super().__init__(
            choices=labels,
            label=label,
            required=False,
            empty_value=default,
            error_messages=messages,
        )


class TextField(forms.CharField):
    def __init__(self, max_length: int | None = None) -> None:
        messages = {"max_length": f"{max_length} characters at most"}
        super().__init__(required=False, max_length=max_length, error_messages=messages)

    def to_python(self, value: Any) -> Any:
        # PostgreSQL refuses the null character.
        return super().to_python(value and value.replace("\0", ""))


class QueryForm(forms.Form):
    """Every field is optional, and its error messages complete "“name” must be …"."""

    parameters: ClassVar[dict[str, str]] = {}
    """The names in the address, for fields that are called otherwise."""

    @classmethod
    def read(cls, query: QueryDict) -> Self:
        form = cls(query, auto_id=False)
        for name, (expected, *_) in form.errors.items():
            raise UserError(f"In this address, “{form.add_prefix(name)}” must be {expected}.")
        return form

    def add_prefix(self, field_name: str) -> str:
        return self.parameters.get(field_name, field_name)

    def values_for(self, dataclass: Any) -> dict[str, Any]:
        names = {field.name for field in fields(dataclass)}
        return {name: value for name, value in self.cleaned_data.items() if name in names}


class ScopeForm(QueryForm):
    """`?outlet=1&group=2&from=2026-03-01&to=…&language=de&q=…`. Subclasses may add subjects."""

    parameters: ClassVar[dict[str, str]] = {
        "outlets": "outlet",
        "start": "from",
        "end": "to",
        "words": "q",
    }
    outlets = NumbersField()
    group = NumbersField()
    start = DayField()
    end = DayField()
    language = LanguageField()
    words = TextField()

    @property
    def has_dates(self) -> bool:
        """Empty ones count too: they ask for all dates."""
        return "from" in self.data or "to" in self.data

    def scope(self, default_days: int | None = None) -> Scope:
        """With no dates in the address: everything, or the latest `default_days` of the data."""
        limits = self.values_for(Scope)
        if limits["start"] and limits["end"]:
            limits["start"], limits["end"] = sorted([limits["start"], limits["end"]])
        if "q" in self.fields:  # The page searches by itself, perhaps among comments.
            limits["words"] = ""
        scope = Scope(**limits).with_groups(self.cleaned_data["group"]).following_merges()
        return scope.latest(default_days) if default_days and not self.has_dates else scope


class FullScopeForm(ScopeForm):
    topic = NumberField()
    story = NumberField()
    article = NumberField()


def requested_scope(request: HttpRequest, default_days: int | None = None) -> Scope:
    """For a page whose only parameters are outlets, dates, language and words."""
    return ScopeForm.read(request.GET).scope(default_days)


def paginate(
    request: HttpRequest, items: Any, per_page: int = 30, count: int | None = None
) -> Page:
    """By `?page=`, of a list or an ordered query set. A page past the end gives the last one."""
    return Paginator(items, per_page, count=count).get_page(request.GET.get("page"))
