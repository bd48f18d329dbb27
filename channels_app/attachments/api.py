from django.db.models import Q
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from channels_app.attachments.actions import erase, store_attachment
from channels_app.attachments.models import Attachment
from channels_app.attachments.serializers import AttachmentSerializer
from channels_app.downloads import AnyAccept, download
from channels_app.messages.api import Writing


class UploadSerializer(serializers.Serializer[None]):
    file = serializers.FileField(allow_empty_file=True)


class Attachments(Writing):
    parser_classes = [MultiPartParser]

    @extend_schema(request=UploadSerializer, responses={201: AttachmentSerializer})
    def post(self, request: Request, channel_id: int) -> Response:
        """Upload a file. Name its id in a message's `attachments` to send it."""
        given = UploadSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        file = given.validated_data["file"]
        attachment = store_attachment(self.member, self.channel, file.name, file)
        return Response(AttachmentSerializer(attachment).data, status.HTTP_201_CREATED)


class AtAttachment(AnyAccept, Writing):
    def attachment(self) -> Attachment:
        reachable = self.channel.attachments.filter(Q(author=self.member) | ~Q(message=None))
        return get_object_or_404(reachable, id=self.kwargs["attachment_id"])


class OneAttachment(AtAttachment):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, channel_id: int, attachment_id: int) -> HttpResponseBase:
        """The file, byte for byte, as a download."""
        attachment = self.attachment()
        return download(attachment.path.open("rb"), attachment.name)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, channel_id: int, attachment_id: int) -> Response:
        """Take back an upload that has not been sent."""
        if self.attachment().message_id:
            raise Http404
        erase(self.channel.attachments.filter(id=attachment_id, message=None))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Preview(AtAttachment):
    @extend_schema(responses={(200, "image/webp"): OpenApiTypes.BINARY})
    def get(self, request: Request, channel_id: int, attachment_id: int) -> HttpResponseBase:
        """A PNG, JPEG, GIF, WebP or HEIC picture, drawn anew at 1600 pixels or fewer."""
        attachment = self.attachment()
        if not attachment.has_preview:
            raise Http404
        response = download(attachment.preview_path.open("rb"), "preview.webp")
        response["Content-Type"] = "image/webp"
        response["Content-Disposition"] = "inline"
        response["Cache-Control"] = "private, max-age=3600"
        return response
