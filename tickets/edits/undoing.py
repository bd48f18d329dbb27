"""Taking back a ticket or one revision, and taking that back. Asking twice is asking once."""

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.messages.actions import update_card
from channels_app.rooms.access import visible_channels
from tickets.edits.actions import require_editor
from tickets.edits.models import Edit
from tickets.edits.queueing import enqueue, waiting_edits
from tickets.folders.models import Revision
from tickets.leases.rules import channel_locked
from tickets.lifecycle.access import access_ticket
from tickets.lifecycle.delivery import revisions_of
from tickets.lifecycle.history import audit, note
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import ticket_locked
from tickets.lifecycle.states import OPEN

MAX_CONFLICTS_ON_A_CARD = 10


def undo_ticket(actor: Member, ticket_id: int, skip_conflicts: bool = False) -> Edit:
    return take_back(actor, ticket_id, Edit.Kind.UNDO, skip_conflicts)


def redo_ticket(actor: Member, ticket_id: int, skip_conflicts: bool = False) -> Edit:
    return take_back(actor, ticket_id, Edit.Kind.REDO, skip_conflicts)


def take_back(
    actor: Member, ticket_id: int, kind: str, skip_conflicts: bool, latest: bool = False
) -> Edit:
    """With `latest`, only what its latest result changed, such as a correction."""
    with ticket_locked(ticket_id, access_ticket(actor, ticket_id).channel_id) as ticket:
        require_editor(actor, ticket.channel)
        if reverts := [each.id for each in to_revert(ticket, kind, latest).order_by("id")]:
            edit = Edit(channel=ticket.channel, kind=kind, ticket=ticket)
            return _queue(actor, edit, reverts, skip_conflicts)
        _refuse_if_open(ticket)
        if done := ticket.edits.filter(kind=kind, state=Edit.State.APPLIED).order_by("id").last():
            return done
        raise ValidationError(_("There is nothing to take back."))


def undo_revision(actor: Member, revision_id: int, skip_conflicts: bool = False) -> Edit:
    with channel_locked(access_revision(actor, revision_id).channel_id):
        revision = access_revision(actor, revision_id)
        require_editor(actor, revision.channel)
        if revision.undone_by:
            return revision.undone_by.edit
        if revision.kind == Revision.Kind.REDO:
            raise ValidationError(_("Undo the change itself, further down in the history."))
        kind = Edit.Kind.REDO if revision.kind == Revision.Kind.UNDO else Edit.Kind.UNDO
        edit = Edit(channel=revision.channel, kind=kind, ticket=revision.ticket)
        return _queue(actor, edit, [revision.id], skip_conflicts)


def access_revision(member: Member, revision_id: int) -> Revision:
    return get_object_or_404(Revision, id=revision_id, channel__in=visible_channels(member))


def to_revert(ticket: Ticket, kind: str, latest: bool = False) -> QuerySet[Revision]:
    """The ticket's work that stands; for a redo, the undos of it that stand."""
    runs = runs_of(ticket, ticket.round if latest else None)
    if kind == Edit.Kind.UNDO:
        return runs.filter(undone_by=None)
    return ticket.revisions.filter(id__in=runs.values("undone_by"))


def runs_of(ticket: Ticket, round: Round | None) -> QuerySet[Revision]:
    """A result that changed nothing itself stands for the whole ticket."""
    own = revisions_of(round) if round else Revision.objects.none()
    return own if own.exists() else ticket.revisions.filter(kind=Revision.Kind.RUN)


def is_undone(runs: QuerySet[Revision]) -> bool:
    return runs.exists() and not runs.filter(undone_by=None).exists()


def note_undone(edit: Edit, revision: Revision) -> None:
    revision.save()  # even if the folder had been put back by hand already
    Revision.objects.filter(undone_by__in=edit.reverts).update(undone_by=None)
    Revision.objects.filter(id__in=edit.reverts).update(undone_by=revision)


def show_undo(edit: Edit) -> None:
    """On the ticket's latest result, and on each earlier one that it undid or brought back."""
    if not (ticket := edit.ticket):
        return
    undo = {
        "state": edit.state,
        "kind": edit.kind,
        "by": edit.actor.name if edit.actor else "",
        "problem": edit.problem,
        "conflicts": edit.conflicts[:MAX_CONFLICTS_ON_A_CARD],
    }
    for round in ticket.rounds.select_related("result"):
        if (result := round.result) and not result.deleted_at:
            is_latest = round == ticket.round
            undone = is_undone(runs_of(ticket, round) if is_latest else revisions_of(round))
            if is_latest or undone != result.data.get("undone", False):
                data = result.data | {"undo": undo, "undone": undone}
                update_card(result, text=result.text, data=data)


def _queue(actor: Member, edit: Edit, reverts: list[int], skip_conflicts: bool) -> Edit:
    if edit.ticket:
        _refuse_if_open(edit.ticket)
    for waiting in waiting_edits(edit.channel_id).filter(kind=edit.kind):
        if set(waiting.reverts) & set(reverts):
            return waiting
    edit.actor, edit.reverts, edit.gives_way = actor, reverts, skip_conflicts
    enqueue(edit)
    if edit.ticket:
        note(edit.ticket, f"{edit.kind}_asked", actor=actor, edit=edit.id)
    else:
        audit(actor, f"{edit.kind}_asked", channel_id=edit.channel_id, edit=edit.id)
    show_undo(edit)
    return edit


def _refuse_if_open(ticket: Ticket) -> None:
    if ticket.state in OPEN:
        raise ValidationError(_("This task has not ended. Stop it, or wait for its result."))
