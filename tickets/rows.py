from typing import Any

from django.db.models import Model


def change(row: Model, **fields: Any) -> None:
    """Write just these fields, where they differ. The row was read under the present lock."""
    differing = [name for name, value in fields.items() if getattr(row, name) != value]
    for name in differing:
        setattr(row, name, fields[name])
    row.save(update_fields=differing)
