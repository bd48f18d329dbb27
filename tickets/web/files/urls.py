from django.urls import URLPattern, URLResolver, include, path, register_converter
from django.urls.converters import PathConverter, StringConverter

from tickets.previews.sources import VERSION
from tickets.web.files import (
    browser,
    changes,
    editing,
    edits_api,
    reading_api,
    sharing,
    sharing_api,
    viewing,
    web_pages,
)


class Version(StringConverter):
    regex = VERSION


class FilePath(PathConverter):
    regex = r"[^\x00]+"  # a name may hold a line break


register_converter(Version, "version")
register_converter(FilePath, "file")

_channel = "channels/<int:channel_id>/"
_ticket = "tickets/<int:ticket_id>/"
_revision = "revisions/<int:revision_id>/"
_diff = "changes/<int:change_id>/<int:last_id>/"

# The same under a version of the folder and under a share: see `folders.addresses`.
_ways = [
    path("view/<file:path>", viewing.view),
    path("glance/<file:path>", viewing.glance),
    path("download/<file:path>", viewing.save),
    path("zip/", viewing.save_all),
    path("zip/<file:path>", viewing.save_all),
    path("picture/<int:number>/<file:path>", viewing.picture),
]

pages: list[URLPattern | URLResolver] = [
    path(f"{_channel}files/", browser.files, name="files"),
    path(f"{_channel}files/<file:path>/", browser.files, name="files"),
    path(f"{_channel}folder-history/", browser.history, name="folder_history"),
    path(f"{_channel}links/", browser.links, name="shared_links"),
    path(f"{_channel}upload-file/", editing.upload, name="upload_file"),
    path(f"{_channel}rename-file/", editing.rename, name="rename_file"),
    path(f"{_channel}delete-file/", editing.delete, name="delete_file"),
    path(f"{_channel}at/<version:version>/", viewing.view, name="version"),
    path(f"{_channel}at/<version:version>/", include(_ways)),
    path("shared/<slug:key>/", viewing.view, name="shared"),
    path("shared/<slug:key>/", include(_ways)),
    path("pages/<str:token>/", web_pages.web_page, name="web_page"),
    path("pages/<str:token>/<file:path>", web_pages.web_page),
    path(f"{_ticket}changes/", changes.of_ticket, name="ticket_changes"),
    path(f"{_ticket}evidence/", changes.evidence, name="ticket_evidence"),
    path(f"{_ticket}undo/", editing.take_back_ticket, {"kind": "undo"}, name="undo_ticket"),
    path(f"{_ticket}redo/", editing.take_back_ticket, {"kind": "redo"}, name="redo_ticket"),
    path(_revision, changes.of_revision, name="revision"),
    path(f"{_revision}undo/", editing.take_back_revision, name="undo_revision"),
    path(_diff, changes.diff, name="diff"),
    path("results/<int:round_id>/share/", sharing.share, name="share_result"),
    path("shares/<int:share_id>/revoke/", sharing.revoke, name="revoke_share"),
]

rest = [
    path(f"{_channel}files/", reading_api.Listing.as_view()),
    path(f"{_channel}files/<path:path>", edits_api.File.as_view()),
    path(f"{_channel}previews/<path:path>", reading_api.FilePreview.as_view()),
    path(f"{_channel}zip/", reading_api.Zip.as_view()),
    path(f"{_channel}revisions/", reading_api.History.as_view()),
    path("edits/<int:edit_id>/", edits_api.OneEdit.as_view()),
    path(f"{_ticket}undo/", edits_api.UndoTicket.as_view()),
    path(f"{_ticket}redo/", edits_api.RedoTicket.as_view()),
    path(f"{_ticket}changes/", reading_api.TicketChanges.as_view()),
    path(f"{_ticket}evidence/", reading_api.Evidence.as_view()),
    path(f"{_ticket}shares/", sharing_api.TicketShares.as_view()),
    path("shares/<int:share_id>/", sharing_api.OneShare.as_view()),
    path(f"{_revision}changes/", reading_api.RevisionChanges.as_view()),
    path(f"{_revision}undo/", edits_api.UndoRevision.as_view()),
    path(_diff, reading_api.FileDiff.as_view()),
]
