from django.urls import include, path

from topicsite.dashboard.compare import outlet_views, pair_views, views

_comparison = [
    path("", views.index, name="index"),
    path("<int:first>/<int:second>/", pair_views.detail, name="pair"),
    path("<int:first>/<int:second>/words/", pair_views.words, name="words"),
    path("<int:outlet_id>/articles/", pair_views.articles, name="articles"),
]

app_name = "compare"
urlpatterns = [
    # The same pages, of today's database and of a pin.
    path("", include(_comparison)),
    path("pinned/<uuid:pin>/", include(_comparison)),
    path("pinned/", views.pins, name="pins"),
    path("pinned/add/", views.add_pin, name="add_pin"),
    path("pinned/<uuid:pin>/remove/", views.remove_pin, name="remove_pin"),
    path("outlets/", outlet_views.outlets, name="outlets"),
    path("outlets/<int:pk>/", outlet_views.outlet, name="outlet"),
    path("outlets/<int:pk>/topics/", outlet_views.own_topics, name="own_topics"),
]
