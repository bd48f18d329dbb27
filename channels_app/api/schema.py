from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

_WORKSPACE = OpenApiParameter(
    "workspace", int, description="Which one, for someone who is in several."
)


class Schema(AutoSchema):
    """Adds what holds for every endpoint that needs a token."""

    def get_override_parameters(self) -> list[Any]:
        return [_WORKSPACE] if self.view.permission_classes else []
