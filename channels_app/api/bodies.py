from typing import Any

from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer


def body_of(request: Request, shape: type[BaseSerializer[Any]]) -> dict[str, Any]:
    """The request's body, checked. A fault in it becomes the 400."""
    given = shape(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
