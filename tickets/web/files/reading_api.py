"""Reading a folder over REST: its listing, history, changes and previews."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts.access import access_member
from channels_app.api.bodies import query_of
from channels_app.downloads import AnyAccept
from channels_app.rooms.access import access_channel
from tickets.edits.undoing import access_revision
from tickets.folders.browsing import items_in, items_named
from tickets.folders.history import history_of
from tickets.folders.models import Revision
from tickets.folders.revisions import stretches_of
from tickets.judges.models import Judgement
from tickets.lifecycle.access import access_ticket
from tickets.previews.diffs import diff_of
from tickets.previews.making import preview_of
from tickets.web import downloads
from tickets.web.files import shapes
from tickets.web.files.changes import access_stretch, reviews_of
from tickets.web.files.edits_api import VersionFilter, source_asked


class Slices(LimitOffsetPagination):
    default_limit = max_limit = 1000


class ComputedList(generics.GenericAPIView[Any]):
    pagination_class = Slices

    def page_of(self, rows: list[Any]) -> Response:
        page = self.paginate_queryset(rows)  # type: ignore[arg-type]
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class Listing(ComputedList):
    serializer_class = shapes.ItemSerializer

    @extend_schema(
        operation_id="channels_files_list",
        parameters=[shapes.ListingFilter],
        responses=shapes.ItemSerializer(many=True),
    )
    def get(self, request: Request, channel_id: int) -> Response:
        """What one folder holds, or with `q` whatever has that name."""
        access_channel(access_member(request), channel_id)
        asked = query_of(request, shapes.ListingFilter)
        try:
            if asked["q"]:
                return self.page_of(items_named(channel_id, asked["q"]))
            return self.page_of(items_in(channel_id, asked["folder"].strip("/")))
        except FileNotFoundError:
            raise Http404 from None


class Zip(AnyAccept):
    @extend_schema(
        parameters=[shapes.FolderFilter, VersionFilter],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, channel_id: int) -> HttpResponseBase:
        """A folder's files, without links and dependency folders."""
        source = source_asked(request, channel_id)
        folder = query_of(request, shapes.FolderFilter)["folder"].strip("/")
        return downloads.zipped(source, folder, "files")


class FilePreview(APIView):
    @extend_schema(parameters=[VersionFilter], responses=shapes.PreviewSerializer)
    def get(self, request: Request, channel_id: int, path: str) -> Response:
        """A file's words and tables."""
        try:
            preview = preview_of(source_asked(request, channel_id), path)
        except FileNotFoundError:
            raise Http404 from None
        return Response(shapes.PreviewSerializer(preview).data)


@extend_schema_view(get=extend_schema(parameters=[shapes.PathFilter]))
class History(generics.ListAPIView[Revision]):
    """Every change to a folder, newest first."""

    serializer_class = shapes.RevisionSerializer
    queryset = Revision.objects.none()
    ordering = "-id"

    def get_queryset(self) -> QuerySet[Revision]:
        channel = access_channel(access_member(self.request), self.kwargs["channel_id"])
        return history_of(channel.id, query_of(self.request, shapes.PathFilter)["path"])


class TicketChanges(ComputedList):
    serializer_class = shapes.StretchSerializer

    @extend_schema(responses=shapes.StretchSerializer(many=True))
    def get(self, request: Request, ticket_id: int) -> Response:
        """The files that a ticket's runs changed."""
        revisions = access_ticket(access_member(request), ticket_id).revisions
        return self.page_of(stretches_of(revisions.filter(kind=Revision.Kind.RUN)))


class RevisionChanges(ComputedList):
    serializer_class = shapes.StretchSerializer

    @extend_schema(responses=shapes.StretchSerializer(many=True))
    def get(self, request: Request, revision_id: int) -> Response:
        """The files that one entry of the history changed."""
        revision = access_revision(access_member(request), revision_id)
        return self.page_of(stretches_of(Revision.objects.filter(id=revision.id)))


class FileDiff(APIView):
    @extend_schema(responses=shapes.DiffSerializer)
    def get(self, request: Request, change_id: int, last_id: int) -> Response:
        """The lines of a change, by its `first` and `last`."""
        stretch = access_stretch(access_member(request), change_id, last_id)
        if stretch.first.revision.forgotten:
            raise Http404
        diff = diff_of(stretch.first.revision.channel_id, stretch.change)
        return Response(shapes.DiffSerializer(diff).data)


class Evidence(generics.ListAPIView[Judgement]):
    """Each review of a ticket, with all that the reviewer was given."""

    serializer_class = shapes.EvidenceSerializer
    queryset = Judgement.objects.none()

    def get_queryset(self) -> QuerySet[Judgement]:
        return reviews_of(access_ticket(access_member(self.request), self.kwargs["ticket_id"]))
