"""Adding to the history, which feeds the audit log and the figures."""

from typing import Any

from channels_app.accounts.models import Member
from tickets.lifecycle.models import History, Ticket


def note(ticket: Ticket, event: str, *, actor: Member | None = None, **data: Any) -> None:
    place = {"workspace_id": ticket.channel.workspace_id, "channel_id": ticket.channel_id}
    History.objects.create(ticket=ticket, event=event, actor=actor, data=data, **place)


def audit(actor: Member, event: str, /, channel_id: int | None = None, **data: Any) -> None:
    """For what a person did to no ticket in particular."""
    place = {"workspace_id": actor.workspace_id, "channel_id": channel_id}
    History.objects.create(event=event, actor=actor, data=data, **place)
