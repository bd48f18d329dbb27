"""Who is looking at a channel right now, by the database's clock, whichever server they reach."""

from datetime import timedelta
from uuid import UUID

from django.db.models.functions import Now

from channels_app.live.models import Look

# A page renews its look every 20 seconds.
LOOK_LASTS = timedelta(seconds=45)


def is_looking(member_id: int, channel_id: int) -> bool:
    return Look.objects.filter(member_id=member_id, channel_id=channel_id, until__gt=Now()).exists()


def look(page: UUID, member_id: int, channel_id: int) -> None:
    seen = {"member_id": member_id, "channel_id": channel_id, "until": Now() + LOOK_LASTS}
    if not Look.objects.filter(page=page).update(**seen):
        # What a server that crashed has left behind.
        Look.objects.filter(member_id=member_id, until__lte=Now()).delete()
        Look.objects.create(page=page, **seen)


def look_away(page: UUID) -> None:
    Look.objects.filter(page=page).delete()
