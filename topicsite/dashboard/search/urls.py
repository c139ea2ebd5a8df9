from django.urls import path

from topicsite.dashboard.search import views

app_name = "search"
urlpatterns = [path("", views.index, name="index")]
