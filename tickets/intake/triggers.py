"""From a posted message to a ticket, inside the transaction that stores the message."""

from typing import Any

from django.db.models.functions import Now
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.access import agent_of
from channels_app.messages.actions import post_message, set_label
from channels_app.messages.addressing import addressed_by_default
from channels_app.messages.models import Message
from tickets.intake.gate import Admission, admit, thread_is_worn_out
from tickets.intake.models import Trigger
from tickets.leases.rules import channel_locked
from tickets.lifecycle.hearing import pass_on
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Reply, Round, Ticket
from tickets.lifecycle.moves import loaded
from tickets.lifecycle.outsiders import may_steer, outside_author
from tickets.lifecycle.rounds import open_round
from tickets.lifecycle.states import OPEN, State
from tickets.lifecycle.waiting import show_pause
from tickets.policy.rules import Rules
from tickets.rows import change
from tickets.wakeups import wake_job

_NOTICES = {
    Admission.REFUSED: _("You may not give me work here. Ask someone who may to post the request."),
    Admission.PAUSED: _(
        "I have been called many times in this thread, so I am pausing it for up to an hour. "
        "A new thread works at once."
    ),
}


def take_message(message: Message, addressed: bool, **_signal: Any) -> None:
    # Someone who switched a message to people only is not listened to either.
    if message.author.is_bot or (
        not addressed and addressed_by_default(message.channel, message.thread)
    ):
        return
    take(message, addressed, Trigger.Source.MESSAGE, message.id)


def readmit(reply_id: int) -> None:
    """A reply that its ticket handed back, or never came to use, passes the gate by itself."""
    known = Reply.objects.filter(id=reply_id).select_related("ticket").first()
    if known is None:
        return
    with channel_locked(known.ticket.channel_id):
        # All of the ticket's at once, so that their order holds whichever job comes first.
        for reply in known.ticket.replies.filter(state=Reply.State.RETURNED).order_by("id"):
            change(reply, state=Reply.State.READMITTED)
            if reply.message:
                set_label(reply.message, "")
                source = known.ticket if reply.round_id else None
                take(reply.message, True, Trigger.Source.REPLY, reply.id, handed_back_by=source)


def forget_message(message: Message, **_signal: Any) -> None:
    """A deleted reply is given to no agent, neither now nor when a conversation is rebuilt."""
    Reply.objects.filter(message=message).delete()


def open_ticket(trigger: Trigger, message: Message, **fields: Any) -> Ticket:
    """Inside `channel_locked`. `message` stands for the request in the channel."""
    speaker = trigger.author or message.author
    defaults = {
        "request": message.text,
        "requester": trigger.author,
        "listed": trigger.admission == Admission.EXPLICIT,
        "language": speaker.language,
    }
    ticket = Ticket.objects.create(
        trigger=trigger,
        channel=message.channel,
        message=message,
        thread=message.thread or message,
        due_at=Now(),
        **defaults | fields,
    )
    open_round(ticket, 1, Round.Cause.FIRST)
    note(ticket, State.PLANNING, actor=trigger.author)
    show_pause(ticket)
    wake_job("plan", ticket.id)
    return ticket


def take(
    message: Message,
    addressed: bool,
    source: Trigger.Source,
    source_id: int,
    handed_back_by: Ticket | None = None,
) -> Ticket | None:
    """Return the ticket that it opened or reached."""
    rules = Rules(message.channel)
    author = None if outside_author(message) else message.author
    if author:
        admission = admit(author, addressed, rules)
    else:  # a stranger gets no reply
        admission = Admission.EXPLICIT if may_steer(message) else Admission.IGNORED
    ticket = _open_ticket_of(message.thread) if addressed and not handed_back_by else None
    if ticket:
        admission = Admission.REPLY
    elif admission == Admission.EXPLICIT and message.thread and thread_is_worn_out(message.thread):
        admission = Admission.PAUSED
    elif admission == Admission.IGNORED:
        return None
    trigger = Trigger.objects.create(
        source=source,
        source_id=str(source_id),
        channel_id=message.channel_id,
        author=author,
        admission=admission,
    )
    if ticket:
        pass_on(ticket, message, rules.may_delegate(author) if author else may_steer(message))
    elif admission in _NOTICES:
        _tell(message, admission)
    else:
        ticket = open_ticket(trigger, message, inherits=handed_back_by)
    return ticket


def _open_ticket_of(root: Message | None) -> Ticket | None:
    """A reply belongs to its thread's newest open ticket, unless that waits for an older one."""
    tickets = (
        list(loaded().filter(thread=root, listed=True, state__in=OPEN).order_by("-id"))
        if root
        else []
    )
    ids = {each.id for each in tickets}
    return next((each for each in tickets if not {each.after_id, each.inherits_id} & ids), None)


def _tell(message: Message, admission: Admission) -> None:
    root = message.thread or message
    with translation.override(message.author.language):
        text = str(_NOTICES[admission])
    # One notice for each pause, or a program would answer the notices.
    last_ticket = root.tickets.order_by("id").values_list("id", flat=True).last()
    once = (
        f"paused-{last_ticket}"
        if admission == Admission.PAUSED
        else f"refused-{root.id}-{message.author_id}"
    )
    agent = agent_of(message.author.workspace_id)
    post_message(agent, message.channel, text, thread=root, client_id=once)
