"""Carrying out the planner's choice. Code checks it against the author's rights."""

import msgspec
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from channels_app.compiled import Select
from channels_app.rooms.access import visible_channels
from tickets.lifecycle.card import say
from tickets.lifecycle.deciding import refresh_decisions
from tickets.lifecycle.hearing import pass_on
from tickets.lifecycle.models import Mandate, Round, Ticket
from tickets.lifecycle.moves import load
from tickets.lifecycle.outsiders import asker_of, is_listed, stays_stopped
from tickets.lifecycle.replies import return_to_gate, unused_replies
from tickets.lifecycle.rounds import end, reopen, stop
from tickets.lifecycle.states import OPEN, State
from tickets.planning.accepting import accept
from tickets.planning.models import Observation
from tickets.planning.plan import Attach, Choice, Plan, Stop
from tickets.policy.models import ChannelPolicy
from tickets.rows import change

MAX_NEAR = 200


def stream_key(ticket: Ticket) -> str:
    return f"answer-{ticket.id}"


def within_reach(ticket: Ticket) -> list[Ticket]:
    """What a request may be attached to: its own thread's tickets, then the channel's open ones."""
    if ticket.message.kind == "automation":  # nobody watches it, and outside text may be in it
        return []
    near = _near(channel_id=ticket.channel_id, thread_id=ticket.thread_id)
    return [each for each in near if each.id != ticket.inherits_id]


@Select
def _near(*, channel_id: int, thread_id: int) -> QuerySet[Ticket]:
    others = Ticket.objects.filter(channel_id=channel_id, listed=True, script="").exclude(title="")
    here = Q(thread_id=thread_id)
    near = others.filter(Q(state__in=OPEN) | here).alias(here=here)
    return near.order_by("-here", "-id")[:MAX_NEAR]


def carry_out(ticket: Ticket, choice: Choice | str) -> None:
    """With the ticket's language active."""
    if not ticket.listed:
        return _overheard(ticket, choice)
    if isinstance(choice, Plan):
        return accept(ticket, choice, Mandate.Basis.EXPLICIT)
    if isinstance(choice, Attach | Stop):
        text = _steer(ticket, choice, _meant(ticket, choice.ticket))
    elif isinstance(choice, str):
        text = choice
    else:  # an explicit request is never dropped in silence
        text = _("Noted. I found nothing to do in that; tell me if you meant a task.")
    if text:
        say(ticket, text, client_id=stream_key(ticket))
    end_unlisted(ticket)


def end_unlisted(ticket: Ticket) -> None:
    change(ticket, listed=False)
    for reply in unused_replies(ticket):
        return_to_gate(reply)
    end(ticket, State.DONE)


def _overheard(ticket: Ticket, choice: Choice | str) -> None:
    """Nobody asked, so nothing is said unless work starts."""
    if isinstance(choice, Plan):
        if ticket.rules.channel.listening == ChannelPolicy.Listening.AUTO:
            return accept(ticket, choice, Mandate.Basis.INFERRED)
        Observation.objects.create(ticket=ticket, plan=msgspec.to_builtins(choice))
        refresh_decisions(ticket)
    end_unlisted(ticket)


def _meant(ticket: Ticket, named: int | None) -> Ticket | None:
    """With none named, the newest in its own thread."""
    for each in within_reach(ticket):
        if each.id == named if named else each.thread_id == ticket.thread_id:
            return load(each.id)
    return None


def _steer(ticket: Ticket, choice: Attach | Stop, target: Ticket | None) -> str:
    author = ticket.requester
    may = (
        ticket.rules.may_delegate(author) if author else is_listed(ticket.channel, asker_of(ticket))
    )
    if target is None or not may:
        return _("I could not tell which task you mean. Reply in that task's own thread.")
    title = {"title": target.title}
    if isinstance(choice, Stop):
        if target.state not in OPEN:
            return _("“%(title)s” has ended already.") % title
        stop(target, author)
        return _("Stopping “%(title)s”.") % title
    if target.state not in OPEN and not mandate_holds(target):
        return (
            _("Whoever authorised “%(title)s” may no longer do so. Post this as a new request.")
            % title
        )
    pass_on(target, ticket.message, steers=True)
    if stays_stopped(target):
        return _("“%(title)s” was stopped. Press Retry, and it goes on with your message.") % title
    if target.state not in OPEN:
        reopen(target, Round.Cause.REPLY, author)
    return "" if target.thread_id == ticket.thread_id else _("Passed on to “%(title)s”.") % title


def mandate_holds(ticket: Ticket) -> bool:
    if login := asker_of(ticket):
        return is_listed(ticket.channel, login)
    granter = ticket.mandate.granted_by
    return granter is None or (
        ticket.rules.may_delegate(granter)
        and visible_channels(granter).filter(id=ticket.channel_id).exists()
    )
