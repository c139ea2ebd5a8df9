from django.contrib import admin
from django.urls import include, path

from topicsite.access.views import robots
from topicsite.jobs.views import health

handler400 = "topicsite.access.views.bad_request"
handler404 = "topicsite.access.views.not_found"
handler500 = "topicsite.access.views.server_error"

urlpatterns = [
    path("", include("topicsite.dashboard.urls")),
    path("api/", include("topicsite.api.urls")),
    path("account/", include("topicsite.access.urls")),
    path("health/", health, name="health"),
    path("robots.txt", robots, name="robots"),
    path("admin/", admin.site.urls),
]
