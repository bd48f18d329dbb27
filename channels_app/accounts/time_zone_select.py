from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from channels_app.accounts.actions import time_zones


class TimeZoneSelect(forms.Widget):
    """Django's Select renders two templates an option, which for 600 zones is most of a page."""

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        zones = time_zones() if self.is_required and value else ["", *time_zones()]
        options = format_html_join(
            "",
            '<option value="{}"{}>{}</option>',
            (
                (each, " selected" if each == value else "", each.replace("_", " ") or "—")
                for each in zones
            ),
        )
        shown = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, shown, options)
