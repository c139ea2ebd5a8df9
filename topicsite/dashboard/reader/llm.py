"""What staff do with the language model: ask for a close reading, examine it, and set rules."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from topicsite.access.decorators import staff_required
from topicsite.analysis.linking.store import outdate_analysis
from topicsite.analysis.llm import access
from topicsite.analysis.models.llm import CloseReading, ReadingRule, TokenUse
from topicsite.corpus.models import Article, Outlet
from topicsite.jobs.models import Job
from topicsite.jobs.queue import cancel, enqueue

DAYS_SHOWN = 7


class RuleForm(forms.Form):
    outlet = forms.ModelChoiceField(Outlet.objects.all())
    fewest_comments = forms.IntegerField(min_value=10, max_value=100_000, initial=100)


@staff_required
def page(request: HttpRequest) -> HttpResponse:
    form = RuleForm(request.POST or None)
    if form.is_valid():
        outlet = form.cleaned_data.pop("outlet")
        ReadingRule.objects.update_or_create(outlet=outlet, defaults=form.cleaned_data)
        messages.success(request, f"The rule for {outlet} is saved.")
        return redirect("reader:llm")
    latest = Job.objects.filter(kind__in=["examine_model", "read_closely"]).order_by("pk").last()
    context = {
        "model": settings.LLM_MODEL,
        "address": settings.LLM_URL,
        "budget": settings.LLM_DAILY_TOKENS,
        "used": access.tokens_today(),
        "days": TokenUse.objects.order_by("-day")[:DAYS_SHOWN],
        "examination": access.last_examination(),
        "job": latest if latest and latest.state != Job.State.DONE else None,
        "rules": ReadingRule.objects.select_related("outlet").order_by("outlet__name"),
        "form": form,
    }
    return render(request, "reader/llm.html", context)


@require_POST
@staff_required
def examine(request: HttpRequest) -> HttpResponse:
    access.require_settings()
    enqueue("examine_model")
    return redirect("reader:llm")


@require_POST
@staff_required
def remove_rule(request: HttpRequest, pk: int) -> HttpResponse:
    ReadingRule.objects.filter(pk=pk).delete()
    return redirect("reader:llm")


@require_POST
@staff_required
def read(request: HttpRequest, pk: int) -> HttpResponse:
    access.require_settings()
    enqueue("read_closely", article_id=get_object_or_404(Article.objects.only("pk"), pk=pk).pk)
    return redirect("reader:article", pk)


@require_POST
@staff_required
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Article.objects.only("pk"), pk=pk)
    for job in Job.objects.active().filter(kind="read_closely", arguments__article_id=pk):
        cancel(job)
    CloseReading.objects.filter(article=pk).delete()
    outdate_analysis(pk)
    enqueue("analyze_article", article_id=pk)
    return redirect("reader:article", pk)
