from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString


class ActionForm(forms.Form):
    """Collects an action's arguments. The rules are the action's."""

    @contextmanager
    def showing_refusal(self) -> Iterator[None]:
        try:
            yield
        except ValidationError as refusal:
            for name, errors in refusal.update_error_dict({}).items():
                self.add_error(name if name in self.fields else None, ValidationError(errors))


class LongSelect(forms.Select):
    """Django's own renders two templates an option, which for hundreds is most of a page."""

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        options = format_html_join(
            "",
            '<option value="{}"{}>{}</option>',
            (
                (each, " selected" if str(each) == str(value) else "", label)
                for each, label in self.choices
            ),
        )
        shown = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, shown, options)
