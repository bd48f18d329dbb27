"""The audit log: the part of the history that says who started, stopped, approved and changed
what."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.exceptions import FieldDoesNotExist
from django.db.models import BooleanField, ExpressionWrapper, Model, Q, QuerySet
from django.utils.translation import gettext as _

from channels_app.accounts.models import AGENT_NAME, Member
from channels_app.rooms.access import visible_channels
from tickets.gateway.engines import EngineForm
from tickets.insights.channels import channel_names, unreadable_channel
from tickets.insights.events import BY_THE_AGENT, DECISIONS, EVENTS, Kind
from tickets.insights.period import Period
from tickets.lifecycle.card import title_of
from tickets.lifecycle.history import audit
from tickets.lifecycle.models import History
from tickets.lifecycle.states import State
from tickets.policy.models import ChannelPolicy, WorkspacePolicy
from tickets.proposals.models import Type, WritePolicy

_WORDS = {event: words for events in EVENTS.values() for event, words in events.items()}


@dataclass(frozen=True)
class AuditEntry:
    id: int
    at: datetime
    event: str
    member: int | None
    who: str
    what: str
    channel: str = ""
    # These stay empty for a channel that the reader cannot read.
    channel_id: int | None = None
    thread: int | None = None
    task: str = ""
    details: str = ""


def record_administration(actor: Member, event: str, signal: Any, sender: Any, **data: Any) -> None:
    audit(actor, event, **data)


def audit_log(
    admin: Member,
    period: Period,
    person: int | None = None,
    channel: int | None = None,
    kind: str = "",
) -> QuerySet[History]:
    """Newest first. A message that was only answered or overheard started nothing."""
    rows = History.objects.filter(
        period.holds("at"),
        Q(actor__isnull=False) | Q(event__in=BY_THE_AGENT),
        workspace_id=admin.workspace_id,
    ).exclude(event=State.PLANNING, ticket__listed=False)
    if person:
        rows = rows.filter(actor=person)
    if channel:
        rows = rows.filter(channel__in=visible_channels(admin).filter(id=channel))
    if kind:
        rows = rows.filter(event__in=EVENTS[Kind(kind)])
    automated = Q(ticket__message__data__has_key="automation")
    rows = rows.annotate(automated=ExpressionWrapper(automated, BooleanField()))
    return rows.select_related("actor__user", "ticket").order_by("-id")


def entries(admin: Member, period: Period, rows: Iterable[History]) -> Iterator[AuditEntry]:
    channels = channel_names(admin)
    for row in rows:
        who = row.actor.name if row.actor else AGENT_NAME
        plain = (row.id, row.at.astimezone(period.zone), row.event, row.actor_id, who, _what(row))
        if row.channel_id and row.channel_id not in channels:
            yield AuditEntry(*plain, channel=unreadable_channel())
            continue
        yield AuditEntry(
            *plain,
            channel=channels.get(row.channel_id or 0, ""),
            channel_id=row.channel_id,
            thread=row.ticket.thread_id if row.ticket else None,
            task=title_of(row.ticket) if row.ticket else "",
            details=" · ".join(filter(None, _details(row))),
        )


def _what(row: History) -> str:
    """Only fixed words, for this is shown whatever the channel."""
    words = _WORDS.get(row.event) or row.event.replace("_", " ").capitalize()
    if row.event == "decided":
        kind = row.data["kind"]
        words = DECISIONS.get((kind, None)) or DECISIONS.get((kind, row.data["choice"]), words)
    elif row.event == "settings_changed" and row.data.keys() == {"paused"}:
        words = _("Paused all agents") if row.data["paused"] == "True" else _("Resumed all agents")
    elif row.event == State.PLANNING and getattr(row, "automated", False):
        words = _("Started a task through an automation")
    return str(words)


def _details(row: History) -> list[str]:
    data = row.data
    if row.event == "settings_changed":
        policy = ChannelPolicy if row.channel_id else WorkspacePolicy
        return [_setting(policy, name, data[name]) for name in data if name != "paused"]
    if row.event == "write_policy_changed":
        return [_setting(WritePolicy, name, str(value)) for name, value in data.items()]
    if row.event == "engine_changed":
        return [str(field.label) for name, field in EngineForm.base_fields.items() if name in data]
    if row.event == "decided":
        return [data["choice"] if data["kind"] == "question" else ""]
    write = dict(Type.choices).get(data.get("type"))
    role = dict(Member.Role.choices).get(data.get("role"))
    written = map(data.get, ("name", "path", "text", "host", "url"))
    return [str(each) for each in (write, *written, role, *data.get("logins", ())) if each]


def _setting(policy: type[Model], name: str, value: str) -> str:
    try:
        field: Any = policy._meta.get_field(name)
    except FieldDoesNotExist:  # the history outlives a setting
        return f"{name}: {value}"
    plain = {"True": _("On"), "False": _("Off"), "None": "–", "": "–"} | dict(field.flatchoices)
    return f"{field.verbose_name}: {plain.get(value, value)}"
