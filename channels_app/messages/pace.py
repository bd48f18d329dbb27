"""How fast one person may write. It is counted in the database, so it holds across servers."""

import time
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import Case, F, IntegerField, QuerySet, When
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.compiled import Update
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
    if _count(limit, member_id=member.id, minute=minute):
        return
    Pace.objects.get_or_create(member=member)
    if not _count(limit, member_id=member.id, minute=minute):
        raise TooFast(60 - second)


@Update
def _count(limit: int, *, member_id: int, minute: int) -> tuple[QuerySet[Pace], dict[str, Any]]:
    allowed = Pace.objects.filter(member_id=member_id).exclude(minute=minute, count__gte=limit)
    count = Case(When(minute=minute, then=F("count") + 1), default=1, output_field=IntegerField())
    return allowed, {"minute": minute, "count": count}
