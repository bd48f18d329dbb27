from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from rest_framework.request import Request
from rest_framework.serializers import Serializer

Row = TypeVar("Row", bound=Model)


def query_of(request: Request, shape: type[Serializer[None]]) -> dict[str, Any]:
    """The query string, checked. A fault in it becomes the 400."""
    given = shape(data=request.query_params)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def narrowed(rows: QuerySet[Row], by: type[Serializer[None]], request: Request) -> QuerySet[Row]:
    """Each field of `by` is a query parameter, and a field of the rows."""
    return rows.filter(**query_of(request, by))
