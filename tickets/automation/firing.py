"""From an automation's trigger to its ticket. An automation has one open ticket at most.

While it has, a time on its schedule is skipped. Events wait, and one run then takes them all.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from tickets.automation.launching import Errand, launch, store_trigger
from tickets.automation.mandates import check_mandate
from tickets.automation.models import Automation, Occurrence
from tickets.automation.schedules import next_due
from tickets.intake.models import Trigger
from tickets.leases.rules import channel_locked
from tickets.lifecycle.card import say
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import loaded
from tickets.lifecycle.states import OPEN
from tickets.prompts import as_material, prompt
from tickets.rows import change

MAX_WAITING_EVENTS = 20
# With the longest request, this still fits into one agent's prompt.
MAX_WAITING_CHARS = 32 * 1024
LATE = timedelta(minutes=5)

State = Occurrence.State


@contextmanager
def automation_locked(known: Automation) -> Iterator[Automation]:
    with channel_locked(known.channel_id):
        yield get_object_or_404(Automation, id=known.id)


def due_automations() -> QuerySet[Automation]:
    return Automation.objects.filter(due_at__lte=Now())


def automations_with_events() -> QuerySet[Automation]:
    waiting = Occurrence.objects.filter(state=State.WAITING).values("automation")
    busy = Ticket.objects.filter(state__in=OPEN, occurrences__automation=OuterRef("id"))
    return Automation.objects.filter(~Exists(busy), id__in=waiting)


def keep_schedule(known: Automation) -> None:
    """However many times were missed, this is one trigger, and the next time lies ahead."""
    with automation_locked(known) as automation:
        slot, now = automation.due_at, timezone.now()
        if slot is None or slot != known.due_at or not check_mandate(automation):
            return
        change(automation, due_at=next_due(automation, max(slot, now)))
        named = (Trigger.Source.SCHEDULE, slot.isoformat())
        if _is_known(automation, *named):
            return
        if earlier := open_ticket_of(automation):
            record(automation, *named, State.SKIPPED)
            _tell_of_skipping(earlier)
        else:
            run(automation, *named, late=now - slot > LATE)


def take_event(automation: Automation, source: Trigger.Source, event_id: str, text: str) -> bool:
    """Inside the channel's lock. False if there is no room for it: it may then be sent again."""
    if _is_known(automation, source, event_id):
        return True
    waiting = [each.outside_text for each in automation.occurrences.filter(state=State.WAITING)]
    if len(waiting) >= MAX_WAITING_EVENTS or sum(map(len, [*waiting, text])) > MAX_WAITING_CHARS:
        return False
    record(automation, source, event_id, State.WAITING, text)
    start_waiting(automation)
    return True


def start_waiting(known: Automation) -> None:
    with automation_locked(known) as automation:
        waiting = automation.occurrences.filter(state=State.WAITING).order_by("id")
        if not waiting or open_ticket_of(automation) or not check_mandate(automation):
            return
        # The mandate may have changed hands while they waited.
        trigger = waiting[0].trigger
        change(trigger, author=automation.owner)
        ticket = _launch(automation, trigger, [each.outside_text for each in waiting])
        waiting.update(state=State.STARTED, ticket=ticket, outside_text="")


def run(automation: Automation, source: Trigger.Source, event_id: str, **shown: Any) -> Ticket:
    occurrence = record(automation, source, event_id, State.STARTED)
    ticket = _launch(automation, occurrence.trigger, [], **shown)
    change(occurrence, ticket=ticket)
    return ticket


def record(
    automation: Automation,
    source: Trigger.Source,
    event_id: str,
    state: Occurrence.State,
    text: str = "",
) -> Occurrence:
    source_id = _source_id(automation, event_id)
    trigger, _is_new = store_trigger(source, source_id, automation.channel, automation.owner)
    return automation.occurrences.create(trigger=trigger, state=state, outside_text=text)


def open_ticket_of(automation: Automation) -> Ticket | None:
    return loaded().filter(state__in=OPEN, occurrences__automation=automation).first()


def _launch(automation: Automation, trigger: Trigger, texts: list[str], **shown: Any) -> Ticket:
    errand = Errand(**{each.name: getattr(automation, each.name) for each in fields(Errand)})
    url = reverse("automation", args=[automation.channel_id, automation.id])
    # A sandbox's clock is in UTC, where the first of the month in Seoul is still the month before.
    now = timezone.localtime(timezone=ZoneInfo(automation.time_zone))
    postscripts = [prompt("automation_time", time=f"{now:%A %Y-%m-%d %H:%M}", zone=now.tzinfo)]
    if texts:
        postscripts.append(prompt("automation_outside", material=as_material(texts)))
    return launch(
        trigger, errand, postscripts, automation=automation.id, url=url, events=len(texts), **shown
    )


def _tell_of_skipping(earlier: Ticket) -> None:
    with translation.override(earlier.language):
        text = _("It was time for the next run. I skip it, and any others, until this one ends.")
    say(earlier, text, client_id=f"skipped-{earlier.id}")


def _is_known(automation: Automation, source: Trigger.Source, event_id: str) -> bool:
    return Trigger.objects.filter(
        source=source, source_id=_source_id(automation, event_id)
    ).exists()


def _source_id(automation: Automation, event_id: str) -> str:
    return f"{automation.id}:{event_id}"
