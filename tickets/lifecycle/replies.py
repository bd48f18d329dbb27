"""What is said to a ticket after it opens. Each reply is used once, in order, or visibly held."""

from collections.abc import Iterable

from django.db.models import QuerySet

from channels_app.messages.actions import set_label
from channels_app.messages.models import Message
from tickets.lifecycle.models import Reply, Ticket
from tickets.lifecycle.outsiders import outside_author
from tickets.lifecycle.states import OPEN
from tickets.rows import change
from tickets.wakeups import wake_job, wake_workers


def unused_replies(ticket: Ticket) -> QuerySet[Reply]:
    return ticket.replies.filter(state=Reply.State.QUEUED).order_by("id")


def is_called_back(ticket: Ticket) -> bool:
    """Context alone, from someone who may not delegate, wakes nothing. A script reads no
    replies."""
    return not ticket.script and unused_replies(ticket).filter(steers=True).exists()


def add_reply(ticket: Ticket, message: Message, steers: bool) -> None:
    login = outside_author(message)
    author = None if login else message.author
    reply = Reply.objects.create(
        ticket=ticket,
        message=message,
        text=message.text,
        steers=steers,
        author=author,
        outside_author=login,
    )
    _show(ticket, [reply])
    wake_workers(ticket.channel_id)


def tell_agent(ticket: Ticket, text: str, *, in_new_run: bool = False) -> None:
    """In the server's own words, such as the answer to a decision."""
    Reply.objects.create(ticket=ticket, text=text, steers=True, in_new_run=in_new_run)
    wake_workers(ticket.channel_id)


def mark_delivered(ticket: Ticket, reply_id: int) -> None:
    if reply := unused_replies(ticket).filter(id=reply_id).first():
        change(reply, state=Reply.State.DELIVERED, round=ticket.round)
        if reply.message:
            set_label(reply.message, "delivered" if reply.steers else "context")


def show_receipts(ticket: Ticket) -> None:
    """Call when the ticket has ended or opened again."""
    _show(ticket, unused_replies(ticket).select_related("message"))


def return_to_gate(reply: Reply) -> None:
    """It becomes a request of its own, by its author."""
    change(reply, state=Reply.State.RETURNED)
    wake_job("readmit", reply.id)


def _show(ticket: Ticket, replies: Iterable[Reply]) -> None:
    label = "queued" if ticket.state in OPEN and not ticket.script else "held"
    for reply in replies:
        if reply.message:
            set_label(reply.message, label)
