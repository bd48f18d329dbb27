"""Code decides who may start work, before any model is called."""

from channels_app.accounts.models import Member
from tickets.intake.models import Trigger
from tickets.lifecycle.access import may_delegate


def admit(author: Member, addressed: bool) -> Trigger.Admission:
    if author.is_bot or not addressed:
        return Trigger.Admission.IGNORED
    return Trigger.Admission.EXPLICIT if may_delegate(author) else Trigger.Admission.REFUSED
