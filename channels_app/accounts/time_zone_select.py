from typing import Any

from django.utils.safestring import SafeString

from channels_app.accounts.actions import time_zones
from channels_app.forms import LongSelect


class TimeZoneSelect(LongSelect):
    """Its choices are listed only when it is drawn, since finding them reads the disk."""

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        zones = time_zones() if self.is_required and value else ["", *time_zones()]
        self.choices = [(each, each.replace("_", " ") or "—") for each in zones]
        return super().render(name, value, attrs, renderer)
