"""People outside the workspace. A card stands for what one of them wrote on GitHub."""

from channels_app.messages.models import Message
from channels_app.rooms.models import Channel
from tickets.lifecycle.models import Reply, Ticket
from tickets.lifecycle.states import State
from tickets.prompts import as_material, prompt

CARD = "github"


def outside_author(message: Message) -> str:
    """Their login, or nothing for any other message."""
    return str(message.data.get("author", "")) if message.kind == CARD else ""


def outside_name(login: str) -> str:
    return f"{login} (GitHub)"


def is_listed(channel: Channel, login: str) -> bool:
    """Whether they may give work in this channel, by its list as it is now."""
    lists = Channel.objects.filter(id=channel.id).values_list("repository__logins", flat=True)
    return login.lower() in (lists.first() or ())


def may_steer(message: Message) -> bool:
    """For a card that stands for an outsider's words."""
    return bool(message.data["steers"]) and is_listed(message.channel, outside_author(message))


def asker_of(ticket: Ticket) -> str:
    return "" if ticket.requester_id else outside_author(ticket.message)


def place_of(message: Message) -> dict[str, object]:
    """Where on GitHub it was written."""
    return {name: message.data[name] for name in ("number", "file") if message.data.get(name)}


def outside_notes(ticket: Ticket) -> dict[str, str]:
    if ticket.parent_id or not asker_of(ticket):
        return {}
    about = {name: ticket.message.data[name] for name in ("author", "title", "description")}
    material = as_material(about | place_of(ticket.message))
    return {"from_outside": prompt("outside_request", material=material)}


def outside_words(reply: Reply) -> str:
    """As the agent hears it."""
    said = {"from": outside_name(reply.outside_author)}
    about = said | (place_of(reply.message) if reply.message else {})
    if reply.steers:
        return prompt(
            "executor_from_outside", id=reply.id, material=as_material(about), text=reply.text
        )
    return prompt("executor_context", material=as_material(about | {"text": reply.text}))


def stays_stopped(ticket: Ticket) -> bool:
    """Until someone presses Retry. One that its pull request's merge ended can be reopened."""
    if ticket.state != State.STOPPED:
        return False
    merges = ticket.history.filter(event="merged", at__gte=ticket.round.opened_at)
    return ticket.round.stopped_by_id is not None or not merges.exists()
