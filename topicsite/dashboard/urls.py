from typing import Any

from django.urls import include, path

from topicsite.dashboard import articles, attention, overview, search, stories
from topicsite.dashboard.common import charts
from topicsite.dashboard.reader import editing
from topicsite.dashboard.reader import views as reader
from topicsite.dashboard.topics import graph_views
from topicsite.dashboard.topics import views as topics
from topicsite.jobs.views import job_progress


def _section(prefix: str, namespace: str, *patterns: Any) -> Any:
    return path(prefix, include((list(patterns), namespace)))


urlpatterns = [
    _section(
        "",
        "overview",
        path("", overview.index, name="index"),
        path("jobs/<int:pk>/progress/", job_progress, name="job"),
        path("jobs/<int:pk>/dismiss/", attention.dismiss_job, name="dismiss_job"),
        path("sources/outlets/<int:pk>/dismiss/", attention.dismiss_outlet, name="dismiss_outlet"),
        path("plotly.js", charts.serve_plotly, name="plotly"),
    ),
    _section("articles/", "articles", path("", articles.index, name="index")),
    _section(
        "articles/",
        "reader",
        path("<int:pk>/", reader.article_page, name="article"),
        path("<int:pk>/discussion/", reader.discussion_part, name="discussion"),
        path("<int:pk>/panel/", reader.panel_part, name="panel"),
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
        path("stop-words/", topics.stop_words, name="stop_words"),
        path("graph/", graph_views.graph, name="graph"),
        path("graph/drawing/", graph_views.drawing, name="drawing"),
        path("graph/word/", graph_views.word, name="word"),
    ),
    _section("search/", "search", path("", search.index, name="index")),
    path("compare/", include("topicsite.dashboard.compare.urls")),
    path("themes/", include("topicsite.dashboard.themes.urls")),
    path("sources/", include("topicsite.dashboard.sources.urls")),
]
