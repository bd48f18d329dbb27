"""How fast one person may write. It is counted in the database, so it holds across servers."""

import time

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import Case, F, When
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.messages.models import Pace


class TooFast(ValidationError):
    def __init__(self, seconds: int) -> None:
        super().__init__(
            _("The limit is %(limit)s messages a minute. Try again in %(seconds)s seconds."),
            params={"limit": f"{settings.MESSAGES_PER_MINUTE:,}", "seconds": seconds},
        )
        self.seconds = seconds


def count_action(member: Member) -> None:
    """A post, an edit, a reaction, a pin or an upload. The agent is held by its budget instead."""
    limit = settings.MESSAGES_PER_MINUTE
    if member.user_id is None or not limit:
        return
    minute, second = divmod(int(time.time()), 60)
    allowed = Pace.objects.filter(member=member).exclude(minute=minute, count__gte=limit)
    count = Case(When(minute=minute, then=F("count") + 1), default=1)
    if allowed.update(minute=minute, count=count):
        return
    Pace.objects.get_or_create(member=member)
    if not allowed.update(minute=minute, count=count):
        raise TooFast(60 - second)
