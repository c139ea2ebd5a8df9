from django.urls import path

from topicsite.dashboard.sources import progress, uploads, views

app_name = "sources"
urlpatterns = [
    path("", views.index, name="index"),
    path("add/", views.add_address, name="add"),
    path("scrape/", views.scrape_all, name="scrape_all"),
    path("outlets/<int:pk>/", views.outlet, name="outlet"),
    path("outlets/<int:pk>/scrape/", views.scrape_outlet, name="scrape_outlet"),
    path("outlets/<int:pk>/fetch-texts/", views.fetch_texts, name="fetch_texts"),
    path("uploads/", uploads.receive, name="receive"),
    path("uploads/<int:pk>/", uploads.upload, name="upload"),
    path("uploads/<int:pk>/discard/", uploads.discard, name="discard"),
    path("jobs/<int:pk>/", progress.progress, name="progress"),
    path("jobs/<int:pk>/stop/", progress.stop, name="stop"),
]
