import fcntl
import os
import unicodedata
from io import BytesIO
from itertools import count

import pytest
from django.core.exceptions import ValidationError

from channels_app.rooms.models import ChannelMember
from tests.models import plan
from tickets.edits.actions import NewFile, delete_file, lay_over, rename_file, upload_file
from tickets.edits.editor import apply_due
from tickets.edits.undoing import undo_revision, undo_ticket
from tickets.folders.models import Revision
from tickets.folders.places import Places
from tickets.locks import held

WINDOWS = "보고서.txt"
MAC = unicodedata.normalize("NFD", WINDOWS)


def test_an_upload_waits_behind_a_ticket_and_reaches_its_agent_meanwhile(stage, files, api, owner):
    worker = stage.running()
    url = f"/api/v1/channels/{files.id}/files/data/sales.csv"

    answer = api(owner).put(url, b"1,2", content_type="text/csv")
    behind = stage.planned()
    apply_due(files.id)

    assert (answer.status_code, files.contents()) == (202, {})
    inbox = Places(files.id).inbox(worker.run.ticket_id)
    [offered] = inbox.rglob("sales.csv")
    assert offered.read_bytes() == b"1,2"
    assert str(offered.relative_to(inbox)) in worker.hear()[0]

    assert worker.finish().round.result.data["no_changes"]
    assert stage.fresh(behind).waiting_for == "folder"
    apply_due(files.id)
    assert files.contents() == {"data/sales.csv": b"1,2"}
    assert stage.fresh(behind).waiting_for == "worker"
    assert api(owner).get(f"/api/v1/edits/{answer.data['id']}/").data["state"] == "applied"
    assert not offered.exists()


def test_a_reader_that_starts_later_is_told_of_a_waiting_upload(stage, files):
    stage.running()
    files.upload("notes.txt", b"x")
    stage.script(planner=plan(access="read"))
    assert "notes.txt" in stage.running().start["prompt"]


def test_an_upload_that_comes_too_late_does_not_call_the_agent_back(stage, files):
    worker = stage.running()
    worker.call("step_done", step=1)
    files.upload("late.txt")
    assert worker.end().state == "done"


@pytest.mark.parametrize("path", ["../x", "/x", "a//b", ".git/config", "a\0", "a\n", "x" * 300])
def test_a_path_that_is_unfit_is_refused(files, path):
    with pytest.raises(ValidationError):
        files.upload(path)


def test_a_file_over_the_limit_leaves_nothing_behind(files, settings):
    settings.MAX_UPLOAD_BYTES = 3
    with pytest.raises(ValidationError):
        files.upload("big", b"1234")
    assert not list((Places(files.id).home / "edits").iterdir())


def test_only_those_who_may_delegate_can_edit(files, api, guest, outsider, work_channel):
    ticket = files.task("echo 1 > a")
    ChannelMember.objects.create(channel=work_channel, member=guest)
    url = f"/api/v1/channels/{files.id}/files/a"
    for member, status in [(guest, 403), (outsider, 404)]:
        client = api(member)
        assert client.put(url, b"", content_type="text/plain").status_code == status
        assert client.patch(url, {"path": "b"}).status_code == status
        assert client.delete(url).status_code == status
        assert client.post(f"/api/v1/tickets/{ticket.id}/undo/").status_code == status


def test_no_edit_goes_through_a_link(files, owner, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "f").write_text("mine")
    files.task(f"ln -s {outside} out; ln -s {outside}/f f; echo 1 > a")

    assert files.upload("out/f", b"x").problem == "in_the_way"
    assert files.applied(rename_file(owner, files.id, "a", "out/a")).problem == "in_the_way"
    assert files.applied(delete_file(owner, files.id, "out/f")).problem == "missing"
    assert files.upload("f", b"x").state == "applied"
    assert files.applied(delete_file(owner, files.id, "out")).state == "applied"

    assert {each.name: each.read_text() for each in outside.iterdir()} == {"f": "mine"}
    assert files.contents() == {"a": b"1\n", "f": b"x"}


def test_a_rename_and_a_page_upload_replace_nothing(files, owner):
    files.task("mkdir d; echo 1 > d/a.txt; echo 2 > b")
    assert files.applied(rename_file(owner, files.id, "b", "d/a.txt")).state == "refused"
    assert files.applied(rename_file(owner, files.id, "d", "d/e")).state == "refused"
    assert files.upload("d", b"3").state == "refused"
    assert files.upload("d/a.txt", b"3", keep_both=True).target == "d/a (2).txt"
    files.applied(rename_file(owner, files.id, "d", "new/e"))
    assert files.contents() == {"b": b"2\n", "new/e/a.txt": b"1\n", "new/e/a (2).txt": b"3"}


@pytest.mark.parametrize(("first", "second"), [(WINDOWS, MAC), (MAC, WINDOWS)])
def test_two_spellings_of_a_name_overwrite_nothing(files, first, second):
    files.upload(first, b"draft")
    files.upload(first, b"first")
    assert files.contents() == {WINDOWS: b"first"}
    files.upload(second, b"draft")
    files.upload(second, b"second")
    assert files.contents() == {first: b"first", second: b"second"}


def test_files_are_laid_over_the_folder_all_or_nothing(files, work_channel):
    files.task("mkdir old; echo 1 > old/a; echo 1 > kept; echo 1 > was-file")

    def lay(*changes):
        return files.applied(lay_over(work_channel, changes, actor=None, note="main"))

    link = NewFile(BytesIO(b".."), "120000")
    assert lay(("old/a", None), ("up", link), ("up/x", NewFile(BytesIO()))).conflicts == ["up/x"]
    script = NewFile(BytesIO(b"#!"), "100755")
    lay(("old/a", None), ("was-file", None), ("was-file/run", script), ("never-there", None))

    assert files.contents() == {"kept": b"1\n", "was-file/run": b"#!"}
    assert os.access(files.path / "was-file/run", os.X_OK)
    assert not (files.path / "old").exists()


def test_an_edit_waits_for_a_backup_and_for_the_folders_lock(files, owner):
    files.upload("a")
    with held("writers"):
        edit = files.upload("b")
    assert edit.state == "waiting"
    with Places(files.id).lock.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert files.applied(edit).state == "waiting"
    assert files.applied(edit).state == "applied"


class Crash(BaseException):
    pass


@pytest.mark.parametrize("kind", ["undo", "twin"])
def test_an_edit_cut_short_anywhere_is_finished_before_the_next_writer(
    stage, files, owner, monkeypatch, kind
):
    files.task("mkdir d; echo 1 > d/a; echo 1 > b")
    files.upload(MAC, b"mac")
    expected, rename = files.contents(), os.rename
    if kind == "undo":
        edit = undo_ticket(owner, files.task("rm -r d b; echo 2 > d; mkdir b; echo 2 > b/c").id)
    else:
        edit = upload_file(owner, files.id, WINDOWS, BytesIO(b"windows"))
        expected |= {MAC: b"mac", WINDOWS: b"windows"}
    behind = stage.planned()

    def rename_and_die(*arguments, **options):
        rename(*arguments, **options)
        raise Crash

    monkeypatch.setattr(os, "rename", rename_and_die)
    for crashes in count():  # noqa: B007
        try:
            apply_due(files.id)
            break
        except Crash:
            assert stage.fresh(behind).waiting_for == "folder"

    assert crashes >= 3
    assert (files.applied(edit).state, files.contents()) == ("applied", expected)
    assert stage.fresh(behind).waiting_for == "worker"


def test_the_oldest_history_goes_when_it_takes_too_much_disk(files, owner, settings):
    settings.HISTORY_BYTES = 500_000
    versions = [os.urandom(100_000) for _ in range(9)]
    edits = [files.upload("photo", version) for version in versions]

    stored = sum(each.stat().st_size for each in Places(files.id).checkpoints.rglob("objects/*/*"))
    assert stored < settings.HISTORY_BYTES + 100_000
    assert Revision.objects.count() == 9
    assert files.applied(undo_revision(owner, edits[1].revision_id)).problem == "forgotten"
    files.applied(undo_revision(owner, edits[-1].revision_id))
    assert files.contents() == {"photo": versions[-2]}
