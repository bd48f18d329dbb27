from datetime import date
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from channels_app.accounts.access import access_member
from channels_app.messages.models import Message
from channels_app.messages.serializers import MessageSerializer
from channels_app.search.entries import SEARCHED_KINDS
from channels_app.search.excerpts import excerpt
from channels_app.search.finding import MAX_QUERY_LENGTH, Query, search


def _day() -> serializers.DateField:
    # The calendar's very ends do not survive a change of time zone.
    limits = [MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))]
    return serializers.DateField(required=False, validators=limits)


class QuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(
        required=False,
        max_length=MAX_QUERY_LENGTH,
        error_messages={"max_length": _("Search for {max_length} characters at most.")},
        help_text="Words that must all occur. Quotes keep a phrase together.",
    )
    channel = serializers.IntegerField(required=False, min_value=1)
    author = serializers.IntegerField(required=False, min_value=1)
    kind = serializers.ChoiceField(SEARCHED_KINDS, required=False)
    since = _day()
    until = _day()
    before = serializers.IntegerField(required=False, min_value=1, help_text="A message's id.")


class MatchSerializer(MessageSerializer):
    excerpt = serializers.SerializerMethodField(help_text="HTML, with each match in a `mark`.")
    url = serializers.SerializerMethodField()

    class Meta(MessageSerializer.Meta):
        fields = [*MessageSerializer.Meta.fields, "excerpt", "url"]

    def get_excerpt(self, message: Message) -> str:
        return excerpt(message, self.context["query"].q)

    def get_url(self, message: Message) -> str:
        return reverse("message", args=[message.id])


class MatchesSerializer(serializers.Serializer[Any]):
    results = MatchSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class Search(APIView):
    @extend_schema(parameters=[QuerySerializer], responses=MatchesSerializer)
    def get(self, request: Request) -> Response:
        """Messages and results that you may read, newest first."""
        given = QuerySerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        query = Query(**given.validated_data)
        found = search(access_member(request), query)
        onward = found.next_before and replace_query_param(
            request.build_absolute_uri(), "before", found.next_before
        )
        page = {"results": found.messages, "next": onward}
        return Response(MatchesSerializer(page, context={"query": query}).data)
