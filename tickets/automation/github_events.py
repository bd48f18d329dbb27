"""Automations that wait for something to happen in the channel's repository."""

from typing import Any

from django.db.models import Q

from tickets.automation import firing, mandates
from tickets.automation.models import Automation, Occurrence
from tickets.github.models import GitHubEvent
from tickets.intake.models import Trigger
from tickets.text import storable

MAX_EVENT_CHARS = 4000


def take_github_event(event: GitHubEvent, **_signal: Any) -> None:
    """As at the gate, a stranger starts nothing, and neither does what has reached a ticket."""
    if event.taken or not event.listed:
        return
    waiting = Automation.objects.filter(
        Q(github_label="") | Q(github_label__iexact=event.label),
        channel=event.channel_id,
        starts=Automation.Start.GITHUB,
        github_event=event.kind,
    )
    heading = f"{event.kind} {event.label}".strip() + f" by {event.author}: #{event.number}"
    text = storable(f"{heading} {event.title}\n{event.url}\n\n{event.text}", MAX_EVENT_CHARS)
    named = (Trigger.Source.GITHUB_EVENT, event.key)
    for automation in filter(mandates.check_mandate, waiting):
        # GitHub does not send it again, so one that finds no room is listed as skipped.
        if not firing.take_event(automation, *named, text):
            firing.record(automation, *named, Occurrence.State.SKIPPED)
