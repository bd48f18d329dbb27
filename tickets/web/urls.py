from django.urls import path, register_converter
from django.urls.converters import StringConverter
from rest_framework.routers import SimpleRouter

from tickets.lifecycle.actions import retry_ticket, stop_ticket
from tickets.web import api, views


class BlobName(StringConverter):
    regex = "[0-9a-f]{40,64}"


register_converter(BlobName, "blob")

_ticket = "tickets/<int:ticket_id>/"

pages = [
    path(f"{_ticket}stop/", views.press, {"action": stop_ticket}, name="stop_ticket"),
    path(f"{_ticket}retry/", views.press, {"action": retry_ticket}, name="retry_ticket"),
    path(f"{_ticket}log/", views.log, name="ticket_log"),
    path(f"{_ticket}log/before/<int:before>/", views.log, name="ticket_log"),
    path("channels/<int:channel_id>/saved/<blob:blob>/<name>", views.saved_file, name="saved_file"),
    path("engine/", views.engine_settings, name="engine_settings"),
]

_router = SimpleRouter()
_router.register("tickets", api.Tickets)

rest = [*_router.urls, path("channels/<int:channel_id>/files/<path:path>", api.File.as_view())]
