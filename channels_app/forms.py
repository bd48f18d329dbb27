from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.core.exceptions import ValidationError


class ActionForm(forms.Form):
    """Collects an action's arguments. The rules are the action's."""

    @contextmanager
    def showing_refusal(self) -> Iterator[None]:
        try:
            yield
        except ValidationError as refusal:
            for name, errors in refusal.update_error_dict({}).items():
                self.add_error(name if name in self.fields else None, ValidationError(errors))
