"""The matrix of all pairs, and pinning it. Given a pin, a view shows that and not the database."""

from dataclasses import replace
from uuid import NAMESPACE_URL, UUID, uuid5

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from models_core.comparison import FEWEST_ARTICLES
from topicsite.access.decorators import staff_required
from topicsite.analysis.models.topics import PinnedComparison
from topicsite.analysis.results import Pending
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import (
    NumberField,
    OptionField,
    QueryForm,
    ScopeForm,
    TextField,
    paginate,
)
from topicsite.dashboard.compare.charts import heat_map
from topicsite.queries import pairs
from topicsite.queries.comparison import COVERAGE, MEASURES, Comparison, Current, Pinned, capture
from topicsite.support.errors import UserError
from topicsite.support.snapshot import snapshot


class ComparisonForm(ScopeForm):
    measure = OptionField(MEASURES, COVERAGE)
    least = NumberField()
    sort = OptionField(["unlike", "alike"], "unlike")

    def current(self) -> Current:
        return Current(self.scope(), self.cleaned_data["measure"], self.cleaned_data["least"] or 0)

    def comparison(self, pin: UUID | None) -> Comparison:
        if pin is None:
            return self.current()
        return Pinned(get_object_or_404(PinnedComparison.objects.defer("evidence"), pk=pin))


class PinForm(QueryForm):
    title = TextField()
    fingerprint = TextField()


def page_url(source: Comparison, view: str, *ids: int) -> str:
    """A page of this same comparison. It ends where a parameter can follow."""
    if isinstance(source, Pinned):
        return reverse(f"compare:{view}", args=[source.pin.pk, *ids]) + "?"
    # Pages that name their outlets in the path need no list of them.
    scope = replace(source.scope, outlets=()) if ids else source.scope
    path = reverse(f"compare:{view}", args=ids)
    return f"{path}?{scope.query}&measure={source.measure}&least={source.least}&"


@vary_on_headers("HX-Request")
def index(request: HttpRequest, pin: UUID | None = None) -> HttpResponseBase:
    form = ComparisonForm.read(request.GET)
    source, order = form.comparison(pin), form.cleaned_data["sort"]
    context = {"source": source, "order": order, "measures": MEASURES}
    context |= {"fewest": FEWEST_ARTICLES, "scope": getattr(source, "scope", None)}
    is_fragment = "HX-Request" in request.headers
    try:
        ranked = pairs.ranked_pairs(source, most_alike_first=order == "alike")
    except Pending:
        # An S score needs a word graph of each outlet, which the page does not wait for.
        if source.measure == COVERAGE or is_fragment or "download" in request.GET:
            raise
        return render(request, "compare/index.html", context)  # It asks for the fragment.
    rows = pairs.pair_rows(source, ranked)
    if file := requested_download(request, "pairs", pairs.PAIR_COLUMNS, rows):
        return file
    # Reversing an address for each of 435 pairs would take longer than the rest of the page.
    before, after = page_url(source, "pair", 0, 0).rsplit("/0/0/", 1)

    def url_of(pair: pairs.Pair) -> str:
        return f"{before}/{pair.first.id}/{pair.second.id}/{after}"

    linked = [pair._asdict() | {"url": url_of(pair)} for pair in ranked]
    context |= {
        "page": paginate(request, linked, 10),
        "leading": ranked and linked[0],
        "rivals": ranked and pairs.overlapping_intervals(ranked),
        "heat_map": ranked and heat_map(ranked, url_of),
    }
    return render(request, "compare/matrix.html" if is_fragment else "compare/index.html", context)


def pins(request: HttpRequest) -> HttpResponse:
    page = paginate(request, PinnedComparison.objects.only("title", "pinned", "version"))
    return render(request, "compare/pins.html", {"page": page})


@staff_required
@require_POST
def add_pin(request: HttpRequest) -> HttpResponse:
    title, seen = PinForm.read(request.POST).cleaned_data.values()
    # The same figures under the same title are one pin, however often the form is sent.
    pk = uuid5(NAMESPACE_URL, f"{request.get_full_path()}#{seen} {title}")
    if not PinnedComparison.objects.filter(pk=pk).exists():
        with snapshot():
            source = ComparisonForm.read(request.GET).current()
            if seen != source.fingerprint:
                raise UserError(
                    "These figures have changed since you saw them, so nothing was pinned: "
                    "go back, reload the comparison and pin it again."
                )
            pin = capture(source, title)
        pin.pk = pk
        PinnedComparison.objects.bulk_create([pin], ignore_conflicts=True)
    messages.success(request, "Pinned. This address will always show these figures.")
    return redirect("compare:index", pk)


@staff_required
@require_POST
def remove_pin(request: HttpRequest, pin: UUID) -> HttpResponse:
    PinnedComparison.objects.filter(pk=pin).delete()
    return redirect("compare:pins")
