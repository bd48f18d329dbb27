"""An automation runs only while its owner may give AXIT work in its channel."""

import time

from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from channels_app.accounts.access import agent_of
from channels_app.accounts.models import Member
from channels_app.messages.actions import post_message
from channels_app.push.actions import notify
from channels_app.rooms.access import people_in
from tickets.automation.launching import CARD
from tickets.automation.models import Automation, Occurrence, new_salt
from tickets.leases.rules import channel_locked
from tickets.lifecycle.models import History
from tickets.policy.rules import Rules
from tickets.rows import change

LOOK_EVERY_SECONDS = 60


def lapsed_automations() -> list[Automation]:
    """For the sweep, so that a monthly one is not found out only when its report fails to come.

    An archived channel's are left for their next trigger, since it may be restored before.
    """
    mark = settings.DATA_DIR / "locks/mandates-seen"
    if mark.exists() and time.time() - mark.stat().st_mtime < LOOK_EVERY_SECONDS:
        return []
    mark.parent.mkdir(exist_ok=True)
    mark.touch()
    running = Automation.objects.filter(paused="", channel__archived_at=None)
    return [each for each in running.select_related("channel", "owner") if not _holds(each)]


def pause_if_lapsed(known: Automation) -> None:
    with channel_locked(known.channel_id):
        for automation in Automation.objects.filter(id=known.id):
            check_mandate(automation)


def check_mandate(automation: Automation) -> bool:
    """Whether it may run. One whose mandate no longer holds is paused, and the channel is told."""
    channel, owner = automation.channel, automation.owner
    if automation.paused:
        return False
    if _holds(automation):
        return True
    pause(automation, Automation.Pause.MANDATE)
    change(automation, secret_salt=new_salt())  # the old secret must not work for its next owner
    named = {"name": automation.name}
    History.objects.create(
        workspace_id=channel.workspace_id, channel=channel, event="automation_lapsed", data=named
    )
    with translation.override(owner.workspace.language):
        text = _("“%(name)s” is paused, since whoever set it up can no longer start work here.")
    url = reverse("automation", args=[channel.id, automation.id])
    data = named | {"lapsed": True, "by": owner.name, "url": url}
    notice = post_message(
        agent_of(channel.workspace_id), channel, text % named, kind=CARD, data=data
    )
    concerned = Q(role=Member.Role.ADMIN) | Q(id=owner.id)
    notify(notice, people_in(channel).filter(concerned), "failure")
    return False


def pause(automation: Automation, why: Automation.Pause) -> None:
    change(automation, paused=why, due_at=None)
    waiting = automation.occurrences.filter(state=Occurrence.State.WAITING)
    waiting.update(state=Occurrence.State.SKIPPED, outside_text="")


def _holds(automation: Automation) -> bool:
    channel, owner = automation.channel, automation.owner
    may_work = Rules(channel).may_delegate(owner) and not channel.archived_at
    return may_work and people_in(channel).contains(owner)
