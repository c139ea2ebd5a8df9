from django.urls import path

from topicsite.dashboard.reader import editing, views

app_name = "reader"
urlpatterns = [
    path("<int:pk>/", views.article_page, name="article"),
    path("<int:pk>/discussion/", views.discussion_part, name="discussion"),
    path("<int:pk>/panel/", views.panel_part, name="panel"),
    path("<int:pk>/rescrape/", editing.rescrape, name="rescrape"),
    path("comments/<int:pk>/related/", views.related_part, name="related"),
    path("comments/<int:pk>/correct/", editing.correct, name="correct"),
]
