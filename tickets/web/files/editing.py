"""The dialogs and buttons that change a folder. A refusal is plain text, for a toast."""

import posixpath
from io import BytesIO

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from channels_app.accounts.access import access_member
from channels_app.rooms.access import access_channel
from tickets.edits.actions import delete_file, rename_file, require_editor, upload_file
from tickets.edits.models import Edit, Refused
from tickets.edits.reverting import reverse as reversal_of
from tickets.edits.undoing import (
    access_revision,
    take_back,
    to_revert,
    undo_revision,
)
from tickets.folders.browsing import folders_of
from tickets.folders.copies import latest_checkpoint
from tickets.folders.models import Revision
from tickets.folders.names import readable
from tickets.lifecycle.access import access_ticket
from tickets.web.buttons import refusing_in_words
from tickets.web.files.settling import settled

MAX_PATHS_SHOWN = 50


@require_POST
@refusing_in_words
def upload(request: HttpRequest, channel_id: int) -> HttpResponse:
    content = request.FILES.get("file") or BytesIO()
    path, keep_both = request.POST.get("path", ""), "replace" not in request.POST
    edit = upload_file(access_member(request), channel_id, path, content, keep_both=keep_both)
    return _ended(edit)


@refusing_in_words
def rename(request: HttpRequest, channel_id: int) -> HttpResponse:
    member, path = access_member(request), request.GET.get("path", "")
    require_editor(member, access_channel(member, channel_id))
    folder, name = posixpath.split(path)
    if request.method != "POST":
        context = {"name": name, "folder": folder, "folders": folders_of(channel_id)}
        return render(request, "tickets/files/dialogs/rename.html", context)
    typed, folder = request.POST.get("name", "").strip(), request.POST.get("folder", folder)
    target = posixpath.normpath(posixpath.join(folder, typed)).lstrip("/") if typed else ""
    return _ended(None if target == path else rename_file(member, channel_id, path, target))


@refusing_in_words
def delete(request: HttpRequest, channel_id: int) -> HttpResponse:
    member, path = access_member(request), request.GET.get("path", "")
    require_editor(member, access_channel(member, channel_id))
    if request.method == "POST":
        return _ended(delete_file(member, channel_id, path))
    latest = latest_checkpoint(channel_id)
    lost = [
        each
        for each in (latest.left_out if latest else ())
        if f"{each}/".startswith(f"{path}/") or path.startswith(f"{each}/")
    ]
    context = {
        "name": posixpath.basename(path),
        "is_folder": "folder" in request.GET,
        "lost": lost[:MAX_PATHS_SHOWN],
    }
    return render(request, "tickets/files/dialogs/delete.html", context)


@refusing_in_words
def take_back_ticket(request: HttpRequest, ticket_id: int, kind: str) -> HttpResponse:
    member, latest = access_member(request), "latest" in request.GET
    if request.method == "POST":
        return _ended(take_back(member, ticket_id, kind, "skip_conflicts" in request.POST, latest))
    ticket = access_ticket(member, ticket_id)
    require_editor(member, ticket.channel)
    whole, part = (list(to_revert(ticket, kind, each)) for each in (False, True))
    scopes = {"has_scopes": 0 < len(part) < len(whole), "latest": latest}
    return _confirming(request, part if latest else whole, title=ticket.title, **scopes)


@refusing_in_words
def take_back_revision(request: HttpRequest, revision_id: int) -> HttpResponse:
    member = access_member(request)
    if request.method == "POST":
        return _ended(undo_revision(member, revision_id, "skip_conflicts" in request.POST))
    revision = access_revision(member, revision_id)
    require_editor(member, revision.channel)
    return _confirming(request, [revision], title=revision.ticket.title if revision.ticket else "")


def _confirming(request: HttpRequest, revisions: list[Revision], **shown: object) -> HttpResponse:
    """What would happen as things stand. It is worked out again when its turn comes."""
    latest = latest_checkpoint(revisions[0].channel_id) if revisions else None
    if latest is None:
        raise ValidationError(_("There is nothing to take back."))
    try:
        reversal = reversal_of([each.id for each in revisions], latest)
    except Refused as refusal:
        raise ValidationError(refusal.problem.label) from None
    versions = sorted(reversal.versions.items())
    left_out = {path for each in revisions for path in each.after.left_out}
    context = {
        **shown,
        "is_redo": revisions[0].kind == Revision.Kind.UNDO,
        "versions": [(readable(path), version) for path, version in versions[:MAX_PATHS_SHOWN]],
        "more": max(0, len(versions) - MAX_PATHS_SHOWN),
        "conflicts": sorted(map(readable, reversal.conflicts))[:MAX_PATHS_SHOWN],
        "left_out": sorted(left_out)[:MAX_PATHS_SHOWN],
    }
    return render(request, "tickets/files/dialogs/undo.html", context)


def _ended(edit: Edit | None) -> HttpResponse:
    if edit and settled(edit).state == Edit.State.REFUSED:
        raise ValidationError(f"{edit.get_problem_display()} {', '.join(edit.conflicts[:5])}")
    waits = edit and edit.state == Edit.State.WAITING
    note = _("This happens once the earlier task in this channel has finished.") if waits else ""
    return trigger_client_event(HttpResponse(status=204), "axit:edited", {"note": note})
