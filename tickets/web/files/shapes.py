from rest_framework import serializers

from tickets.folders.browsing import Item
from tickets.folders.models import Revision
from tickets.folders.revisions import Stretch
from tickets.judges.models import Judgement
from tickets.previews.diffs import Diff, Line
from tickets.previews.shapes import Cell, Preview, Row, Sheet
from tickets.sharing.actions import DEFAULT_DAYS, MAX_DAYS
from tickets.sharing.models import Share
from tickets.web.files.sharing import link_to


class FolderFilter(serializers.Serializer[None]):
    folder = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class ListingFilter(FolderFilter):
    q = serializers.CharField(default="", allow_blank=True, max_length=200)


class PathFilter(serializers.Serializer[None]):
    path = serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, max_length=4096
    )


class ItemSerializer(serializers.Serializer[Item]):
    path = serializers.CharField()
    type = serializers.ChoiceField(["file", "folder", "link", "other"])
    size = serializers.IntegerField()
    changed_at = serializers.DateTimeField()


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    version = serializers.SerializerMethodField()

    class Meta:
        model = Revision
        fields = ["id", "kind", "ticket", "actor", "made_at", "version", "undone_by", "forgotten"]

    def get_version(self, revision: Revision) -> str:
        return f"c{revision.after_id}"


class StretchSerializer(serializers.Serializer[Stretch]):
    path = serializers.CharField(source="last.path")
    change = serializers.ChoiceField(["added", "changed", "deleted"], source="change.kind")
    size = serializers.IntegerField(source="last.size")
    renamed_from = serializers.CharField()
    first = serializers.IntegerField(source="first.id")
    last = serializers.IntegerField(source="last.id")


class LineSerializer(serializers.Serializer[Line]):
    sign = serializers.ChoiceField(["+", "-", " ", "@"], help_text="@ marks lines left out.")
    number = serializers.IntegerField()
    text = serializers.CharField()


class DiffSerializer(serializers.Serializer[Diff]):
    lines = LineSerializer(many=True)
    cut = serializers.BooleanField()
    comparable = serializers.BooleanField()


class CellSerializer(serializers.Serializer[Cell]):
    text = serializers.CharField()
    is_formula = serializers.SerializerMethodField()

    def get_is_formula(self, cell: Cell) -> bool:
        return cell.style == "formula"


class RowSerializer(serializers.Serializer[Row]):
    number = serializers.IntegerField()
    cells = CellSerializer(many=True)


class SheetSerializer(serializers.Serializer[Sheet]):
    name = serializers.CharField()
    hidden = serializers.BooleanField()
    rows = RowSerializer(many=True)


class PreviewSerializer(serializers.Serializer[Preview]):
    form = serializers.CharField()
    text = serializers.CharField()
    sheets = SheetSerializer(many=True)
    cut = serializers.BooleanField()
    encoding = serializers.CharField()


class EvidenceSerializer(serializers.ModelSerializer[Judgement]):
    class Meta:
        model = Judgement
        fields = ["outcome", "line", "asked_at", "material"]


class NewShareSerializer(serializers.Serializer[None]):
    days = serializers.IntegerField(default=DEFAULT_DAYS, min_value=1, max_value=MAX_DAYS)


class ShareSerializer(serializers.ModelSerializer[Share]):
    url = serializers.SerializerMethodField()
    paths = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Share
        fields = ["id", "url", "paths", "made_by", "made_at", "expires_at"]

    def get_url(self, share: Share) -> str:
        return link_to(self.context["request"], share)
