from functools import cache
from typing import Any

from django.http import HttpRequest

from channels_app.accounts.access import member_of
from channels_app.accounts.models import Workspace
from channels_app.rooms.access import visible_channels


def context(request: HttpRequest) -> dict[str, Any]:
    """What `shell/app.html` and `shell/door.html` need, so that no view has to supply it."""
    member = member_of(request)
    if member is None:
        return {"demo": cache(Workspace.objects.filter(demo=True).exists)}
    return {"member": member, "channels": visible_channels(member), "demo": member.workspace.demo}
