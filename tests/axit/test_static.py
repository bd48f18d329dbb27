from django.templatetags.static import static

from axit.static_version import static_version


def test_browsers_may_keep_static_files(client):
    assert "immutable" in client.get(static("js/app.js"))["Cache-Control"]


def test_a_changed_file_changes_their_address(tmp_path):
    (tmp_path / "js").mkdir()
    (tmp_path / "js/app.js").write_text("1")
    before = static_version(tmp_path)
    (tmp_path / "js/app.js").write_text("2")
    assert static_version(tmp_path) != before
