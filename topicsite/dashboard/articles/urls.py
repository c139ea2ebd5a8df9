from django.urls import path

from topicsite.dashboard.articles import views

app_name = "articles"
urlpatterns = [path("", views.article_list, name="index")]
