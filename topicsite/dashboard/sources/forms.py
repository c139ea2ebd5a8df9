"""Forms that add an address or a file, and the options for importing a table."""

from typing import Any, cast

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import Truncator

from scraping.dates import DateOrder
from scraping.files.entries import Kind, Options
from scraping.files.tables.columns import FIELDS
from topicsite.corpus.crawling.sources import checked_url
from topicsite.corpus.importing.files import Preview
from topicsite.corpus.importing.uploads import MAX_UPLOAD_BYTES
from topicsite.corpus.models.scrapes import validate_backfill
from topicsite.support.errors import UserError

_TOO_LARGE = (
    f"An upload may have {MAX_UPLOAD_BYTES // 2**20} MiB. Compress the file as .gz or .zip, or use "
    "the command “topicsite import”."
)
_KINDS = {"articles": "An article", "comments": "A comment"}
_ENCODINGS = {
    "": "Automatic",
    "utf-8": "Unicode (UTF-8)",
    "windows-1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
# A column's name may be anything, so its choice has a prefix that the other choices lack.
_COLUMN, _UNREAD = "column:", "unread"


class AddressForm(forms.Form):
    url = forms.CharField(
        label="Address",
        widget=forms.TextInput(
            {"placeholder": "https://example.org", "inputmode": "url", "autocapitalize": "off"}
        ),
    )
    backfill_to = forms.DateField(
        label="Go back to (optional)",
        required=False,
        validators=[validate_backfill],
        widget=forms.DateInput({"type": "date"}),
    )

    def clean_url(self) -> str:
        try:
            return checked_url(self.cleaned_data["url"])
        except UserError as error:
            raise forms.ValidationError(str(error)) from error


class FileForm(forms.Form):
    file = forms.FileField(
        label="File",
        widget=forms.FileInput({"data-most-bytes": MAX_UPLOAD_BYTES, "data-too-large": _TOO_LARGE}),
    )

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > MAX_UPLOAD_BYTES:
            raise forms.ValidationError(_TOO_LARGE)
        return file


class ImportOptionsForm(forms.Form):
    """Every field starts at "automatic", so that only the user's own choices become options."""

    kind = forms.ChoiceField(
        label="Each row is",
        choices={"": "Automatic", **_KINDS},
        required=False,
    )
    sheet = forms.CharField(label="Sheet", widget=forms.Select, strip=False, required=False)
    header_row = forms.IntegerField(
        label="Column names are in row (0 for none)", min_value=0, required=False
    )
    article = forms.CharField(
        label="Put all comments under one article",
        max_length=2000,
        required=False,
        widget=forms.TextInput({"placeholder": "Its address or id", "autocapitalize": "off"}),
    )
    date_order = forms.ChoiceField(
        label="01/02/2026 means",
        choices={"": "What the other dates show", "dmy": "1 February", "mdy": "January 2"},
        required=False,
    )
    encoding = forms.ChoiceField(label="Alphabet", choices=_ENCODINGS, required=False)
    html = forms.BooleanField(label="The texts are HTML: keep only their words", required=False)
    plain_text = forms.BooleanField(
        label="Keep the texts as they are, tags and all", required=False
    )
    outlet = forms.CharField(
        label="Put everything under one outlet",
        max_length=255,
        required=False,
        widget=forms.TextInput({"placeholder": "As the file says"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in {name for fields in FIELDS.values() for name in fields}:
            self.fields[f"column_{name}"] = forms.CharField(
                widget=forms.Select, strip=False, required=False
            )

    @classmethod
    def from_options(cls, options: Options, outlet: str) -> "ImportOptionsForm":
        columns = {
            f"column_{field}": _COLUMN + column if column else _UNREAD
            for field, column in options.columns.items()
        }
        return cls(vars(options) | columns | {"outlet": outlet})

    def options(self) -> Options:
        """From the fields that are valid."""
        self.is_valid()
        given = self.cleaned_data
        kind = cast(Kind | None, given.get("kind") or None)
        names = FIELDS[kind] if kind else FIELDS["articles"] | FIELDS["comments"]
        columns = {
            name: "" if choice == _UNREAD else choice.removeprefix(_COLUMN)
            for name in names
            if (choice := given.get(f"column_{name}"))
        }
        return Options(
            kind=kind,
            columns=columns,
            article=given.get("article", "") if kind != "articles" else "",
            header_row=given.get("header_row"),
            date_order=cast(DateOrder | None, given.get("date_order") or None),
            sheet=given.get("sheet", ""),
            encoding=given.get("encoding", ""),
            html=given.get("html", False),
            plain_text=given.get("plain_text", False),
        )

    def chosen_columns(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column_") and field.value()]

    def fill_menus(self, preview: Preview) -> list[forms.BoundField]:
        """Fills the menus from what the file turned out to hold, and gives those for columns."""
        self.fields["sheet"].widget.choices = [
            ("", "All with usual column names"),
            *((name, name) for name in preview.sheets),
        ]
        if preview.header_row:
            self.fields["header_row"].widget.attrs["placeholder"] = (
                f"{preview.header_row} (automatic)"
            )
        if preview.kind is None:
            self.fields["kind"].widget.choices = {"": "Choose…", **_KINDS}
            return []
        if not self.cleaned_data.get("kind"):
            has_both = preview.layout and preview.articles and preview.comments
            found = "An article or a comment" if has_both else f"{_KINDS[preview.kind]} (automatic)"
            self.fields["kind"].widget.choices = {"": found, **_KINDS}
        columns = [
            (_COLUMN + name, Truncator(f"{name}: {example}" if example else name).chars(48))
            for name, example in preview.examples.items()
        ]
        menus = []
        for name, field in FIELDS[preview.kind].items():
            menu = self[f"column_{name}"]
            is_chosen = self.cleaned_data.get(f"column_{name}")
            automatic = "Automatic" if is_chosen else preview.columns.get(name, "–")
            menu.label = field.label
            menu.field.widget.choices = [
                ("", automatic),
                (_UNREAD, "Leave out"),
                ("Columns", columns),
            ]
            menus.append(menu)
        return menus
