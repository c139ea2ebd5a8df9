from typing import Any

from django.urls import include, path, register_converter

from topicsite.dashboard import alerts, articles, digest, experiments, overview, stories, themes
from topicsite.dashboard.common import charts
from topicsite.dashboard.compare import outlet_views, pair_views, wording_views
from topicsite.dashboard.compare import views as compare
from topicsite.dashboard.reader import brief, editing, llm, sctm
from topicsite.dashboard.reader import views as reader
from topicsite.dashboard.search import views as search
from topicsite.dashboard.topics import graph_views
from topicsite.dashboard.topics import views as topics
from topicsite.jobs.views import job_progress
from topicsite.queries.comparison import SideKeys

register_converter(SideKeys, "side")


def _section(prefix: str, namespace: str, *patterns: Any) -> Any:
    return path(prefix, include((list(patterns), namespace)))


_comparison = [
    path("", compare.index, name="index"),
    path("<side:first>/<side:second>/", pair_views.detail, name="pair"),
    path("<side:first>/<side:second>/words/", pair_views.words, name="words"),
    path("<side:outlet_id>/articles/", pair_views.articles, name="articles"),
    path("story/", pair_views.story, name="story"),
]

urlpatterns = [
    _section(
        "",
        "overview",
        path("", overview.index, name="index"),
        path("jobs/<int:pk>/progress/", job_progress, name="job"),
        path("jobs/<int:pk>/dismiss/", alerts.dismiss_job, name="dismiss_job"),
        path("sources/outlets/<int:pk>/dismiss/", alerts.dismiss_outlet, name="dismiss_outlet"),
        path("plotly.js", charts.serve_plotly, name="plotly"),
    ),
    _section(
        "digest/",
        "digest",
        path("", digest.index, name="index"),
        path("subscribe/", digest.subscribe, name="subscribe"),
        path("feed/", digest.feed, name="feed"),
    ),
    _section("articles/", "articles", path("", articles.index, name="index")),
    _section(
        "articles/",
        "reader",
        path("<int:pk>/", reader.article_page, name="article"),
        path("<int:pk>/discussion/", reader.discussion_part, name="discussion"),
        path("<int:pk>/panel/", reader.panel_part, name="panel"),
        path("<int:pk>/sctm/", sctm.page, name="sctm"),
        path("<int:pk>/sctm/ask/", sctm.ask, name="ask_sctm"),
        path("<int:pk>/close-reading/", llm.read, name="read_closely"),
        path("<int:pk>/close-reading/discard/", llm.discard, name="discard_reading"),
        path("language-model/", llm.page, name="llm"),
        path("language-model/examine/", llm.examine, name="examine_llm"),
        path("language-model/rules/<int:pk>/remove/", llm.remove_rule, name="remove_rule"),
        path("learning/", editing.learning, name="learning"),
        path("<int:pk>/brief/", brief.brief_part, name="brief"),
        path("comments/<int:pk>/mark/", brief.mark, name="mark"),
        path("<int:pk>/rescrape/", editing.rescrape, name="rescrape"),
        path("comments/<int:pk>/related/", reader.related_part, name="related"),
        path("comments/<int:pk>/correct/", editing.correct, name="correct"),
    ),
    _section(
        "stories/",
        "stories",
        path("", stories.index, name="index"),
        path("<int:pk>/", stories.detail, name="detail"),
    ),
    _section(
        "topics/",
        "topics",
        path("", topics.index, name="index"),
        path("<int:pk>/", topics.detail, name="detail"),
        path("<int:pk>/rename/", topics.rename, name="rename"),
        path("<int:pk>/edit/", topics.edit, name="edit"),
        path("edits/", topics.edits, name="edits"),
        path("stop-words/", topics.stop_words, name="stop_words"),
        path("graph/", graph_views.graph, name="graph"),
        path("graph/drawing/", graph_views.drawing, name="drawing"),
        path("graph/word/", graph_views.word, name="word"),
    ),
    _section(
        "search/",
        "search",
        path("", search.index, name="index"),
        path("rows/", search.rows, name="rows"),
        path("saved/add/", search.save, name="save"),
        path("saved/<int:pk>/remove/", search.remove_saved, name="remove_saved"),
        path("pinned/<uuid:pin>/", search.pinned, name="pinned"),
        path("pinned/add/", search.add_pin, name="add_pin"),
        path("pinned/<uuid:pin>/remove/", search.remove_pin, name="remove_pin"),
    ),
    _section(
        "compare/",
        "compare",
        # The same pages, of today's database and of a pin.
        path("", include(_comparison)),
        path("pinned/<uuid:pin>/", include(_comparison)),
        path("pinned/", compare.pins, name="pins"),
        path("pinned/add/", compare.add_pin, name="add_pin"),
        path("pinned/<uuid:pin>/remove/", compare.remove_pin, name="remove_pin"),
        path("<side:first>/<side:second>/wording/", wording_views.index, name="wording"),
        path("<side:first>/<side:second>/sentences/", wording_views.sentences, name="sentences"),
        path("groups/", outlet_views.groups, name="groups"),
        path("groups/save/", outlet_views.save_group, name="save_group"),
        path("groups/<int:pk>/remove/", outlet_views.remove_group, name="remove_group"),
        path("outlets/", outlet_views.outlets, name="outlets"),
        path("outlets/<int:pk>/", outlet_views.outlet, name="outlet"),
        path("outlets/<int:pk>/topics/", outlet_views.own_topics, name="own_topics"),
    ),
    _section(
        "themes/",
        "themes",
        path("", themes.index, name="index"),
        path("panel/", themes.panel, name="panel"),
        path("theme/<slug:key>/", themes.theme, name="theme"),
        path("lab/", experiments.lab, name="lab"),
        path("lab/<int:pk>/", experiments.experiment, name="experiment"),
        path("lab/<int:pk>/resume/", experiments.resume, name="resume"),
        path("lab/<int:pk>/delete/", experiments.delete, name="delete"),
    ),
    path("sources/", include("topicsite.dashboard.sources.urls")),
]
