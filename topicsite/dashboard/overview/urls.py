from django.urls import path

from topicsite.dashboard.common import job_progress, plotly_script
from topicsite.dashboard.overview import attention, views

app_name = "overview"
urlpatterns = [
    path("", views.overview, name="index"),
    path("jobs/<int:pk>/progress/", job_progress.job_progress, name="job"),
    path("jobs/<int:pk>/dismiss/", attention.dismiss_job, name="dismiss_job"),
    path("sources/outlets/<int:pk>/dismiss/", attention.dismiss_outlet, name="dismiss_outlet"),
    path("plotly.js", plotly_script.serve, name="plotly"),
]
