from django.urls import path

from tickets.web.files import edits_api

_channel = "channels/<int:channel_id>/"
_ticket = "tickets/<int:ticket_id>/"

rest = [
    path(f"{_channel}files/<path:path>", edits_api.File.as_view()),
    path("edits/<int:edit_id>/", edits_api.OneEdit.as_view()),
    path(f"{_ticket}undo/", edits_api.UndoTicket.as_view()),
    path(f"{_ticket}redo/", edits_api.RedoTicket.as_view()),
    path("revisions/<int:revision_id>/undo/", edits_api.UndoRevision.as_view()),
]
