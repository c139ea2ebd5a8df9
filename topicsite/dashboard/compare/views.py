"""The matrix of all pairs, and pinning it. Given a pin, a view shows that and not the database."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from models_core.comparison.coverage import FEWEST_ARTICLES
from topicsite.access.decorators import staff_required
from topicsite.analysis.models.topics import PinnedComparison
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.paging import paginate
from topicsite.dashboard.compare import facts, matrix, pinned
from topicsite.dashboard.compare.current import Current
from topicsite.dashboard.topics.waiting import asking_again_if_busy
from topicsite.errors import UserError
from topicsite.snapshot import snapshot


def source_for(request: HttpRequest, pin: UUID | None) -> facts.Source:
    if pin is None:
        return Current.from_request(request)
    return pinned.Pinned(get_object_or_404(PinnedComparison.objects.defer("evidence"), pk=pin))


@vary_on_headers("HX-Request")
@asking_again_if_busy
def index(request: HttpRequest, pin: UUID | None = None) -> HttpResponseBase:
    source = source_for(request, pin)
    order = parameters.choice(request.GET, "sort", ("unlike", "alike"), "unlike")
    context = {"source": source, "order": order, "measures": facts.MEASURES}
    context |= {"fewest": FEWEST_ARTICLES, "scope": getattr(source, "scope", None)}
    is_fragment = "HX-Request" in request.headers
    # An S score needs a word graph of each outlet, which the page does not wait for.
    is_quick = pin or source.measure == facts.COVERAGE
    if is_quick or is_fragment or "download" in request.GET:
        pairs = matrix.ranked_pairs(source, most_alike_first=order == "alike")
        if file := requested_download(request, "pairs", matrix.COLUMNS, matrix.rows(source, pairs)):
            return file
        context |= {
            "is_ready": True,
            "page": paginate(request, pairs, 10),
            "leading": pairs and pairs[0],
            "rivals": pairs and matrix.rivals(pairs),
            "heat_map": pairs and matrix.heat_map(pairs),
        }
    return render(request, "compare/matrix.html" if is_fragment else "compare/index.html", context)


def pins(request: HttpRequest) -> HttpResponse:
    page = paginate(request, PinnedComparison.objects.only("title", "pinned", "version"))
    return render(request, "compare/pins.html", {"page": page})


@staff_required
@require_POST
def add_pin(request: HttpRequest) -> HttpResponse:
    with snapshot():
        source = Current.from_request(request)
        if request.POST.get("stamp") != source.stamp:
            raise UserError(
                "An analysis has changed these figures since you saw them: "
                "go back, reload the comparison and pin it again."
            )
        pin = pinned.capture(source, parameters.text(request.POST, "title"))
    pin.save()
    messages.success(request, "Pinned. This address will always show these figures.")
    return redirect("compare:index", pin.pk)


@staff_required
@require_POST
def remove_pin(request: HttpRequest, pin: UUID) -> HttpResponse:
    PinnedComparison.objects.filter(pk=pin).delete()
    return redirect("compare:pins")
