from django.urls import path

from topicsite.dashboard.themes import lab_views, views

app_name = "themes"
urlpatterns = [
    path("", views.index, name="index"),
    path("panel/", views.panel, name="panel"),
    path("theme/<slug:key>/", views.theme, name="theme"),
    path("lab/", lab_views.lab, name="lab"),
    path("lab/<int:pk>/", lab_views.experiment, name="experiment"),
    path("lab/<int:pk>/resume/", lab_views.resume, name="resume"),
    path("lab/<int:pk>/delete/", lab_views.delete, name="delete"),
]
