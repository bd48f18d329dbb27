"""Admins see what everything cost and who did what, but no name that is closed to them."""

from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.rooms.access import visible_channels


def channel_names(admin: Member) -> dict[int, str]:
    return {
        each.id: each.title_for(admin) if each.is_direct else f"#{each.name}"
        for each in visible_channels(admin)
    }


def unreadable_channel() -> str:
    return _("Private conversations")
