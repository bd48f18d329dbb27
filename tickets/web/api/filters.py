from typing import TypeVar

from django.db.models import Model, QuerySet
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from channels_app.api.bodies import query_of

Row = TypeVar("Row", bound=Model)


def narrowed(rows: QuerySet[Row], by: type[Serializer[None]], request: Request) -> QuerySet[Row]:
    """Each field of `by` is a query parameter, and a field of the rows."""
    return rows.filter(**query_of(request, by))
