"""A folder's files are only ever downloads: nothing an agent wrote runs on AXIT's own origin."""

from pathlib import PurePosixPath

from django.http import Http404, HttpResponseBase

from channels_app.accounts.models import Member
from channels_app.downloads import download
from channels_app.rooms.access import access_channel
from tickets.folders.names import on_disk
from tickets.folders.places import Places
from tickets.folders.reading import open_file
from tickets.folders.store import Store


def current_file(member: Member, channel_id: int, path: str) -> HttpResponseBase:
    folder = Places(access_channel(member, channel_id).id).folder
    try:
        return download(open_file(folder, on_disk(folder, path)), PurePosixPath(path).name)
    except FileNotFoundError:
        raise Http404 from None


def saved_file(member: Member, channel_id: int, blob: str, name: str) -> HttpResponseBase:
    """A file as a checkpoint holds it, whatever has happened to it since."""
    store = Store(access_channel(member, channel_id).id)
    try:
        return download(store.open_blob(blob), name)
    except FileNotFoundError:
        raise Http404 from None
