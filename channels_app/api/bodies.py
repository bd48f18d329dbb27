"""A request's body and query string, checked. A fault in either becomes the 400."""

from collections.abc import Callable
from functools import cache
from typing import Any

from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

Shape = type[BaseSerializer[Any]]

# One of each, because working out its fields costs more than using them.
_checker: Callable[[Any], BaseSerializer[Any]] = cache(lambda shape: shape())


def body_of(request: Request, shape: Shape) -> dict[str, Any]:
    return dict(_checker(shape).run_validation(request.data))


def query_of(request: Request, shape: Shape) -> dict[str, Any]:
    return dict(_checker(shape).run_validation(request.query_params))
