from django.urls import path

from topicsite.dashboard.stories import views

app_name = "stories"
urlpatterns = [
    path("", views.index, name="index"),
    path("<int:pk>/", views.detail, name="detail"),
]
