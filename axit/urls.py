from django.urls import include, path

from axit.operations import first_visit
from tickets.web import urls as tickets

urlpatterns = [
    path("api/v1/", include("channels_app.api_urls")),  # first: most requests are for these
    path("", include("channels_app.urls")),
    path("", include("channels_app.accounts.urls")),
    path("", include("channels_app.search.urls")),
    path("", include("channels_app.push.urls")),
    path("", include("channels_app.api.urls")),
    path("", include(tickets.pages)),
    path("api/v1/", include(tickets.rest)),
    path("setup/<token>/", first_visit.setup, name="setup"),
    path("demo/<token>/", first_visit.enter_demo, name="enter_demo"),
]
