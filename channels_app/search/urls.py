from django.urls import path

from channels_app.search import api, views

urlpatterns = [
    path("search/", views.results, name="search"),
    path("search/suggestions/", views.suggestions, name="suggestions"),
    path("api/v1/search/", api.Search.as_view()),
]
