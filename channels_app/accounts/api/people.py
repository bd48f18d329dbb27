from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts import actions, invites, passwords
from channels_app.accounts.access import access_member, known_members, memberships_of
from channels_app.accounts.addresses import shareable_url
from channels_app.accounts.api.serializers import (
    InviteSerializer,
    JoinSerializer,
    LinkSerializer,
    MemberSerializer,
    StandingSerializer,
    WorkspaceSerializer,
)
from channels_app.accounts.models import Invite, Member, User, Workspace
from channels_app.api.bodies import body_of


class Members(generics.ListCreateAPIView[Member]):
    """The workspace's people and its agent. An admin can add a person."""

    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return known_members(access_member(self.request))

    def perform_create(self, serializer: serializers.BaseSerializer[Member]) -> None:
        serializer.instance = actions.add_member(
            access_member(self.request), **serializer.validated_data
        )


class OneMember(APIView):
    serializer_class = MemberSerializer

    def get(self, request: Request, member_id: int) -> Response:
        """One member's profile."""
        return Response(MemberSerializer(_known(request, member_id)).data)

    @extend_schema(request=StandingSerializer)
    def patch(self, request: Request, member_id: int) -> Response:
        """Change a role, deactivate or reactivate. For admins; the last admin stays."""
        person = _known(request, member_id)
        actions.update_member(
            access_member(request), person, **body_of(request, StandingSerializer)
        )
        return Response(MemberSerializer(person).data)


class ResetLink(APIView):
    @extend_schema(request=None, responses=LinkSerializer)
    def post(self, request: Request, member_id: int) -> Response:
        """A link with which this person can choose a new password, once, within a day."""
        path = passwords.reset_path(access_member(request), _known(request, member_id))
        return Response({"url": shareable_url(request, path)})


class Invites(generics.ListCreateAPIView[Invite]):
    """Invite links that still work. For admins."""

    serializer_class = InviteSerializer

    def get_queryset(self) -> QuerySet[Invite]:
        return invites.open_invites(access_member(self.request))

    def perform_create(self, serializer: serializers.BaseSerializer[Invite]) -> None:
        serializer.instance = invites.create_invite(
            access_member(self.request), **serializer.validated_data
        )


class OneInvite(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, invite_id: int) -> Response:
        """Revoke a link. Those who joined with it stay."""
        invites.revoke_invite(access_member(request), invite_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Join(APIView):
    permission_classes = []

    @extend_schema(request=JoinSerializer, responses={201: MemberSerializer})
    def post(self, request: Request, code: str) -> Response:
        """Accept an invite: with your token, or with a username and password for a new account."""
        if not (invite := invites.find_invite(code)):
            raise Http404
        if isinstance(request.user, User):
            member = invites.accept_invite(invite, request.user)
        else:
            member = invites.sign_up(invite, **body_of(request, JoinSerializer))
        return Response(MemberSerializer(member).data, status.HTTP_201_CREATED)


class Workspaces(generics.ListCreateAPIView[Workspace]):
    """The workspaces that you are in. An admin can start another."""

    serializer_class = WorkspaceSerializer

    def get_queryset(self) -> QuerySet[Workspace]:
        return Workspace.objects.filter(members__in=memberships_of(self.request.user))

    def perform_create(self, serializer: serializers.BaseSerializer[Workspace]) -> None:
        actor = access_member(self.request)
        admin = actions.start_another_workspace(actor, **serializer.validated_data)
        serializer.instance = admin.workspace


class OneWorkspace(APIView):
    serializer_class = WorkspaceSerializer

    def put(self, request: Request, workspace_id: int) -> Response:
        """Rename a workspace or change its language. For its admins."""
        actor = get_object_or_404(memberships_of(request.user), workspace=workspace_id)
        actions.update_workspace(actor, **body_of(request, WorkspaceSerializer))
        return Response(WorkspaceSerializer(actor.workspace).data)


def _known(request: Request, member_id: int) -> Member:
    return get_object_or_404(known_members(access_member(request)), id=member_id)
