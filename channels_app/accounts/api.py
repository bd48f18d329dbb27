from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from rest_framework import generics, serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts.access import access_member, visible_members
from channels_app.accounts.actions import add_member
from channels_app.accounts.credentials import TooManyAttempts, check_password, issue_token
from channels_app.accounts.models import Member


class TokenSerializer(serializers.Serializer[dict[str, str]]):
    username = serializers.CharField(write_only=True)
    password = serializers.CharField(write_only=True, trim_whitespace=False)
    token = serializers.CharField(read_only=True)


class MemberSerializer(serializers.Serializer[Member]):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField()
    password = serializers.CharField(write_only=True, trim_whitespace=False)
    role = serializers.ChoiceField(
        Member.Role.choices,
        default=Member.Role.MEMBER,
        error_messages={"invalid_choice": _("Choose admin, member or guest.")},
    )
    name = serializers.CharField(default="", allow_blank=True)
    is_bot = serializers.BooleanField(read_only=True)


class Tokens(APIView):
    authentication_classes = []
    permission_classes = []
    serializer_class = TokenSerializer

    def post(self, request: Request) -> Response:
        """Exchange a username and password for a token, which is shown only this once."""
        given = TokenSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        try:
            user = check_password(request._request, **given.validated_data)
        except TooManyAttempts as error:
            raise Throttled(detail=error.message) from None
        return Response({"token": issue_token(user)})


class Members(generics.ListCreateAPIView[Member]):
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return visible_members(access_member(self.request))

    def perform_create(self, serializer: serializers.BaseSerializer[Member]) -> None:
        serializer.instance = add_member(access_member(self.request), **serializer.validated_data)
