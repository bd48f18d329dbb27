"""Code decides what becomes of a message, before any model is called."""

from datetime import timedelta

from django.utils import timezone

from channels_app.accounts.models import Member
from channels_app.messages.models import Message
from tickets.intake.models import Trigger
from tickets.policy.models import ChannelPolicy
from tickets.policy.rules import Rules

Admission = Trigger.Admission

# A program that answers every answer would otherwise go on until the month's budget is spent.
MAX_REQUESTS_A_THREAD = 15
THREAD_WINDOW = timedelta(hours=1)


def admit(author: Member, addressed: bool, rules: Rules) -> Admission:
    """The admission table. Admins can change every cell but the explicit one."""
    listening = rules.channel.listening != ChannelPolicy.Listening.OFF
    if author.is_bot or not (addressed or listening):
        return Admission.IGNORED
    cells = rules.workspace
    if rules.may_delegate(author):
        return Admission.EXPLICIT if addressed else Admission(cells.delegator_unaddressed)
    return Admission(cells.other_addressed if addressed else cells.other_unaddressed)


def thread_is_worn_out(root: Message) -> bool:
    recent = root.tickets.filter(created_at__gt=timezone.now() - THREAD_WINDOW, parent=None)
    return recent.filter(trigger__admission=Admission.EXPLICIT).count() >= MAX_REQUESTS_A_THREAD
