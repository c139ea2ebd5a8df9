"""The matrix of all pairs, and pinning it. Given a pin, a view shows that and not the database."""

from uuid import NAMESPACE_URL, UUID, uuid5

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
from topicsite.support.errors import UserError
from topicsite.support.snapshot import snapshot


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
    title, seen = (parameters.text(request.POST, name) for name in ("title", "fingerprint"))
    # The same figures under the same title are one pin, however often the form is sent.
    pk = uuid5(NAMESPACE_URL, f"{request.get_full_path()}#{seen} {title}")
    if not PinnedComparison.objects.filter(pk=pk).exists():
        with snapshot():
            source = Current.from_request(request)
            if seen != source.fingerprint:
                raise UserError(
                    "These figures have changed since you saw them, so nothing was pinned: "
                    "go back, reload the comparison and pin it again."
                )
            pin = pinned.capture(source, title)
        pin.pk = pk
        PinnedComparison.objects.bulk_create([pin], ignore_conflicts=True)
    messages.success(request, "Pinned. This address will always show these figures.")
    return redirect("compare:index", pk)


@staff_required
@require_POST
def remove_pin(request: HttpRequest, pin: UUID) -> HttpResponse:
    PinnedComparison.objects.filter(pk=pin).delete()
    return redirect("compare:pins")
