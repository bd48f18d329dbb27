"""A folder's files and edits over REST. An edit that waits behind a ticket answers 202."""

from collections.abc import Callable
from io import BytesIO

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts.access import access_member
from channels_app.accounts.models import Member
from channels_app.api.bodies import body_of, query_of
from channels_app.downloads import AnyAccept
from channels_app.rooms.access import access_channel, visible_channels
from tickets.edits.actions import delete_file, rename_file, upload_file
from tickets.edits.models import Edit, Problem
from tickets.edits.undoing import redo_ticket, undo_revision, undo_ticket
from tickets.previews.sources import NOW, VERSION, Source, source_at
from tickets.web import downloads
from tickets.web.files.settling import settled

BYTES = "application/octet-stream"


class EditSerializer(serializers.ModelSerializer[Edit]):
    detail = serializers.CharField(source="get_problem_display")
    conflicts = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Edit
        fields = [
            *("id", "channel", "kind", "state", "path", "target", "ticket", "revision"),
            *("problem", "detail", "conflicts"),
        ]


class NewPathSerializer(serializers.Serializer[None]):
    path = serializers.CharField(trim_whitespace=False)


class VersionFilter(serializers.Serializer[None]):
    version = serializers.RegexField(
        f"^({VERSION})$", default=NOW, help_text="From a result's data, or from a revision."
    )


class UndoSerializer(serializers.Serializer[None]):
    skip_conflicts = serializers.BooleanField(default=False)


ANSWERS = dict.fromkeys([200, 202, 409], EditSerializer)


def source_asked(request: Request, channel_id: int) -> Source:
    channel = access_channel(access_member(request), channel_id)
    return source_at(channel.id, query_of(request, VersionFilter)["version"])


def answer(edit: Edit) -> Response:
    statuses: dict[str, int] = {Edit.State.WAITING: 202, Edit.State.REFUSED: 409}
    status = statuses.get(settled(edit).state, 200)
    if edit.problem == Problem.MISSING:
        status = 404
    elif status == 200 and edit.kind == Edit.Kind.UPLOAD and edit.revision:
        status = 201 if edit.revision.changes.filter(before="").exists() else 200
    return Response(EditSerializer(edit).data, status)


class File(AnyAccept):
    @extend_schema(parameters=[VersionFilter], responses={(200, BYTES): OpenApiTypes.BINARY})
    def get(self, request: Request, channel_id: int, path: str) -> HttpResponseBase:
        """A file's bytes."""
        return downloads.one_file(source_asked(request, channel_id), path)

    @extend_schema(request={BYTES: OpenApiTypes.BINARY}, responses=ANSWERS | {201: EditSerializer})
    def put(self, request: Request, channel_id: int, path: str) -> Response:
        """Upload the body as this file."""
        content = request.stream or BytesIO()
        return answer(upload_file(access_member(request), channel_id, path, content))

    @extend_schema(request=NewPathSerializer, responses=ANSWERS)
    def patch(self, request: Request, channel_id: int, path: str) -> Response:
        """Rename or move a file or a folder."""
        target = body_of(request, NewPathSerializer)["path"]
        return answer(rename_file(access_member(request), channel_id, path, target))

    @extend_schema(responses=ANSWERS)
    def delete(self, request: Request, channel_id: int, path: str) -> Response:
        """Delete a file or a folder."""
        return answer(delete_file(access_member(request), channel_id, path))


class OneEdit(generics.RetrieveAPIView[Edit]):
    """What became of an edit that answered 202."""

    serializer_class = EditSerializer
    queryset = Edit.objects.none()
    lookup_url_kwarg = "edit_id"

    def get_queryset(self) -> QuerySet[Edit]:
        return Edit.objects.filter(channel__in=visible_channels(access_member(self.request)))


def _taking_back(action: Callable[[Member, int, bool], Edit], summary: str) -> type[APIView]:
    class TakeBack(APIView):
        @extend_schema(request=UndoSerializer, responses=ANSWERS, description=summary)
        def post(self, request: Request, **row: int) -> Response:
            skip = body_of(request, UndoSerializer)["skip_conflicts"]
            [row_id] = row.values()
            return answer(action(access_member(request), row_id, skip))

    return TakeBack


UndoTicket = _taking_back(undo_ticket, "Take back this ticket's changes, and keep later work.")
RedoTicket = _taking_back(redo_ticket, "Take back the undo of this ticket.")
UndoRevision = _taking_back(undo_revision, "Take back one entry of a folder's history.")
