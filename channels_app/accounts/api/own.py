from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts import actions, credentials, passwords
from channels_app.accounts.access import access_user
from channels_app.accounts.api.serializers import (
    NewPasswordSerializer,
    PasswordChangeSerializer,
    ProfileSerializer,
    SignInSerializer,
    TokenSerializer,
)
from channels_app.accounts.models import ApiToken, User
from channels_app.api.bodies import body_of


class SignIn(APIView):
    authentication_classes = []
    permission_classes = []
    serializer_class = SignInSerializer

    def post(self, request: Request) -> Response:
        """Exchange a username and password for a token, which is shown only this once."""
        given = body_of(request, SignInSerializer)
        user = credentials.check_password(request._request, given["username"], given["password"])
        return Response({"token": credentials.issue_token(user, given["name"])})


class Tokens(generics.ListAPIView[ApiToken]):
    """Your API tokens, without their secrets."""

    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return access_user(self.request).tokens.all()


class OneToken(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke a token, and close the sockets that it opened."""
        credentials.revoke_token(access_user(request), token_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Me(generics.RetrieveUpdateAPIView[User]):
    """Your profile, which all your workspaces share."""

    http_method_names = ["get", "patch"]
    serializer_class = ProfileSerializer

    def get_object(self) -> User:
        return access_user(self.request)

    def perform_update(self, serializer: serializers.BaseSerializer[User]) -> None:
        actions.update_profile(self.get_object(), **serializer.validated_data)


class Password(APIView):
    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your password. Every browser is signed out."""
        given = body_of(request, PasswordChangeSerializer)
        passwords.change_password(request._request, access_user(request), **given)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Reset(APIView):
    authentication_classes = []
    permission_classes = []

    @extend_schema(request=NewPasswordSerializer, responses={204: None})
    def post(self, request: Request, member_id: int, token: str) -> Response:
        """Choose a password with the last two parts of a reset link."""
        if not (user := passwords.user_to_reset(member_id, token)):
            raise Http404
        passwords.reset_password(user, **body_of(request, NewPasswordSerializer))
        return Response(status=status.HTTP_204_NO_CONTENT)
