from rest_framework import serializers

from channels_app.attachments.models import Attachment


class AttachmentSerializer(serializers.ModelSerializer[Attachment]):
    url = serializers.CharField(read_only=True)
    preview_url = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Attachment
        fields = ["id", "name", "size", "url", "preview_url"]
