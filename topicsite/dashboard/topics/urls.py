from django.urls import path

from topicsite.dashboard.topics import graph_views, views

app_name = "topics"
urlpatterns = [
    path("", views.index, name="index"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<int:pk>/rename/", views.rename, name="rename"),
    path("stop-words/", views.stop_words, name="stop_words"),
    path("graph/", graph_views.graph, name="graph"),
    path("graph/drawing/", graph_views.drawing, name="drawing"),
    path("graph/word/", graph_views.word, name="word"),
]
