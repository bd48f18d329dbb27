import unicodedata
from datetime import timedelta
from io import BytesIO
from urllib.parse import quote

import pytest
from asgiref.sync import async_to_sync
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from PIL import Image

from channels_app.attachments.actions import store_attachment
from channels_app.attachments.models import Attachment
from channels_app.messages.actions import post_message
from channels_app.messages.changes import delete_message


def picture(kind="PNG", size=(40, 20), mode="RGB", **options):
    Image.new(mode, size).save(file := BytesIO(), kind, **options)
    return file.getvalue()


@async_to_sync
async def body_of(response):
    return b"".join([chunk async for chunk in response.streaming_content])


@pytest.fixture
def stored(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return lambda: [path for path in tmp_path.glob("uploads/**/*") if path.is_file()]


@pytest.fixture
def upload(stored, api, owner, talk_channel):
    def upload(name, content):
        body = {"file": SimpleUploadedFile(name, content)}
        return api(owner).post(
            f"/api/v1/channels/{talk_channel.id}/attachments/", body, "multipart"
        )

    return upload


def test_a_file_alone_is_a_message(api, upload, owner, teammate, guest, talk_channel):
    name = "최종 (2) #1 50%.html"
    file = upload(unicodedata.normalize("NFD", name), b"<script>").json()
    assert api(teammate).get(file["url"]).status_code == 404

    messages = f"/api/v1/channels/{talk_channel.id}/messages/"
    post = {"attachments": [file["id"]], "client_id": "a"}
    assert api(teammate).post(messages, post).status_code == 400
    for _ in range(2):
        assert api(owner).post(messages, post).json()["attachments"] == [file]
    assert api(owner).post(messages, {**post, "client_id": "b"}).status_code == 400

    answer = api(teammate).get(file["url"])
    assert body_of(answer) == b"<script>"
    assert answer["Content-Type"] == "application/octet-stream"
    assert answer["Content-Disposition"] == f"attachment; filename*=utf-8''{quote(name)}"
    assert api(guest).get(file["url"]).status_code == 404
    assert api(owner).delete(file["url"]).status_code == 404


@pytest.mark.parametrize(
    "content",
    [b"", b"<svg onload='x()'/>", b"\0\0\0\x18ftypheic", picture()[:50], picture("TIFF")],
    ids=["empty", "svg", "heic", "cut", "tiff"],
)
def test_anything_but_a_safe_picture_is_only_a_download(api, upload, stored, owner, content):
    file = upload("photo.png", content).json()
    assert file["preview_url"] is None
    assert api(owner).get(f"{file['url']}preview/").status_code == 404
    assert [path.read_bytes() for path in stored()] == [content]


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGBA"), ("PNG", "I;16"), ("GIF", "P"), ("JPEG", "CMYK")]
)
def test_pictures_of_every_depth_get_a_preview(upload, kind, mode):
    assert upload("picture", picture(kind, mode=mode)).json()["preview_url"]


def test_a_phones_heic_gets_a_preview_whatever_its_name(settings, upload):
    heic = (settings.ASSETS_DIR / "tests/tickets/red.heic").read_bytes()
    assert upload("photo.png", heic).json()["preview_url"]


def test_a_preview_is_small_upright_and_says_nothing_of_the_camera(api, upload, owner):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x0110: "Secret camera"})
    file = upload("photo.jpg", picture("JPEG", (3200, 800), exif=exif)).json()
    answer = api(owner).get(file["preview_url"], headers={"Accept": "image/webp"})
    preview = body_of(answer)
    assert answer["Content-Type"] == "image/webp"
    assert Image.open(BytesIO(preview)).size == (400, 1600)
    assert b"Secret" not in preview


@pytest.mark.parametrize(
    ("given", "kept"),
    [("../a\\b\n", ".._a_b_"), ("..", "file"), ("가" * 300 + ".hwp", "가" * 65 + ".hwp")],
    ids=["separators", "dots", "long"],
)
def test_a_name_is_made_fit_for_a_folder(stored, owner, talk_channel, given, kept):
    assert store_attachment(owner, talk_channel, given, BytesIO()).name == kept


def test_a_file_that_is_too_large_or_breaks_off_leaves_nothing(
    settings, stored, owner, talk_channel
):
    class BreaksOff(BytesIO):
        def read(self, size):
            if self.tell():
                raise ConnectionError
            return super().read(size)

    settings.MAX_UPLOAD_BYTES = 2**20
    with pytest.raises(ValidationError, match="1 MB"):
        store_attachment(owner, talk_channel, "a", BytesIO(bytes(2**20 + 1)))
    with pytest.raises(ConnectionError):
        store_attachment(owner, talk_channel, "a", BreaksOff(bytes(2**20)))
    assert (stored(), Attachment.objects.count()) == ([], 0)


def test_files_go_with_their_message_and_unsent_ones_after_a_week(
    django_capture_on_commit_callbacks, stored, owner, talk_channel
):
    def store():
        return store_attachment(owner, talk_channel, "a.png", BytesIO(picture()))

    sent, _ = store(), store()
    message = post_message(owner, talk_channel, "", attachments=[sent])
    Attachment.objects.update(created_at=F("created_at") - timedelta(days=8))
    with django_capture_on_commit_callbacks(execute=True):
        fresh = store()
        assert set(Attachment.objects.all()) == {sent, fresh}
        delete_message(owner, message)
    assert set(stored()) == {fresh.path, fresh.preview_path}


def test_a_nearly_full_disk_is_left_to_the_messages(settings, upload):
    settings.MIN_FREE_DISK_BYTES = 2**62
    assert "nearly full" in upload("a.txt", b"a").json()["detail"]
