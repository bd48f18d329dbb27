import gzip
import io
import os
import pickle
import stat
import tarfile
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from axit.operations.backup.files import Packer, unpack
from tests.models import roles, work
from tests.server import Person, Server, until
from workers.scripted.script import Shell

ODD_FOLDER = """
mkdir -p empty closed/inner && echo 안녕 > '최종 (2) #1.txt' && echo x > "$(printf 'not\\377text')"
echo s > private && chmod 600 private && echo r > run && chmod 755 run
ln -s private near && ln -s /etc far && ln -s nowhere broken && echo c > closed/inner/file
"""
# Through Django's own reading of each value, which shares nothing with the backup's.
EVERY_ROW = """
import pickle, sys
from django.apps import apps
rows = {
    model._meta.label: list(model._base_manager.order_by().values())
    for model in apps.get_models(include_auto_created=True)
    if model._meta.managed and model._meta.label != "tickets.RunnerHost"
}
print(pickle.dumps(rows).hex())
"""


def rows_of(server):
    tables = pickle.loads(bytes.fromhex(server.python(EVERY_ROW)))
    return {
        name: sorted(rows, key=lambda row: str(next(iter(row.values()))))
        for name, rows in tables.items()
    }


def files_of(root, *names):
    def described(path):
        status = path.lstat()
        content = path.read_bytes() if stat.S_ISREG(status.st_mode) else None
        return status.st_mode, status.st_mtime_ns, content, path.is_symlink() and path.readlink()

    paths = (path for name in names for path in (root / name).rglob("*"))
    return {path.relative_to(root): described(path) for path in paths}


@pytest.fixture(scope="module")
def original(tmp_path_factory, model):
    """Always on SQLite, so that the suite's pass on PostgreSQL restores across the two."""
    model.script = roles(executor=work(Shell(ODD_FOLDER)))
    home = tmp_path_factory.mktemp("original")
    with Server(home, DATABASE_URL="", REDIS_URL="") as server:
        server.owner = server.start().set_up("claude", model.url)
        server.channel = server.owner.channel()
        server.ticket = server.owner.ask(server.channel, "3분기매출을 정리해 줘")
        assert server.owner.ended(server.ticket)["state"] == "done"
        server.stop()
        server.deleted = int(
            server.python(
                "from channels_app.models import Channel\n"
                "made = Channel.objects.create(workspace_id=1, name='gone', kind='talk')\n"
                "print(made.id); made.delete()"
            )
        )
        server.backup = home / "backup.tar.gz"
        succeeds(server.axit("backup", server.backup))
        yield server


def succeeds(done):
    assert done.returncode == 0, done.stderr


def refusal(done):
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


def test_a_restored_backup_equals_the_original_and_serves(original, model, tmp_path):
    assert stat.S_IMODE(original.backup.stat().st_mode) == 0o600
    with Server(tmp_path) as copy:
        succeeds(copy.axit("restore", original.backup))

        rows = rows_of(original)
        assert rows["tickets.RunEvent"][0]["created_at"].microsecond
        assert rows_of(copy) == rows
        files = files_of(original.data, "channels", "secrets")
        assert any(path.name == "far" for path in files)
        assert files_of(copy.data, "channels", "secrets") == files

        model.script, model.key = roles(executor=work(Shell("cat near > new"))), "test-key"
        owner = Person(copy.start().url, "owner")
        assert owner.channel() > original.deleted
        assert owner.ended(owner.ask(original.channel, "Go on"))["state"] == "done"
        assert owner.file(original.channel, "new") == "s\n"
        assert owner.get("search/?q=매출")["results"]

        assert "AXIT is running" in refusal(copy.axit("restore", original.backup))


def test_a_backup_in_mid_run_resumes_elsewhere_and_leaves_the_original_alone(
    server, model, tmp_path
):
    held = Shell("touch begun; until [ -e go ]; do sleep 0.05; done")
    model.script = roles(executor=work(held))
    channel = server.owner.channel()
    ticket = server.owner.ask(channel, "Work")
    until((server.folder(channel) / "begun").exists)
    talk = server.owner.channel("talk")
    server.owner.say(talk, "Before")
    with ThreadPoolExecutor() as pool:
        backup = pool.submit(server.axit, "backup", tmp_path / "backup")
        while not backup.done():
            server.owner.say(talk, "Meanwhile")
    succeeds(backup.result())

    with Server(tmp_path) as copy:
        succeeds(copy.axit("restore", tmp_path / "backup"))
        (copy.folder(channel) / "go").touch()
        rows = rows_of(copy)
        [counter] = [row["last_seq"] for row in rows["channels_app.Channel"] if row["id"] == talk]
        assert (
            counter
            == sum(row["channel_id"] == talk for row in rows["channels_app.ChannelEvent"])
            > 0
        )
        resumed = Person(copy.start().url, "owner").ended(ticket)
        assert [run["ending"] for run in resumed["runs"]] == ["cut_off", "success"]

    (server.folder(channel) / "go").touch()
    assert [run["ending"] for run in server.owner.ended(ticket)["runs"]] == ["success"]


def test_a_backup_from_before_an_upgrade_is_brought_up_to_date(tmp_path):
    (tmp_path / "old").mkdir()
    with Server(tmp_path / "old") as old, Server(tmp_path) as new:
        old.python(
            "from django.core.management import call_command\n"
            "call_command('migrate', 'channels_app', '0001', verbosity=0)\n"
            "from django.db import connection\n"
            "from django.db.migrations.loader import MigrationLoader\n"
            "then = MigrationLoader(connection).project_state(('channels_app', '0001_initial'))\n"
            "then.apps.get_model('channels_app.User').objects.create(username='early')"
        )
        succeeds(old.axit("backup", tmp_path / "backup"))
        succeeds(new.axit("migrate"))
        succeeds(new.axit("restore", tmp_path / "backup"))
        assert [row["username"] for row in rows_of(new)["channels_app.User"]] == ["early"]


def test_a_backup_into_a_missing_folder_names_the_folder(original, tmp_path):
    done = original.axit("backup", tmp_path / "missing/backup")
    assert f"There is no folder {tmp_path / 'missing'}." in refusal(done)


def test_what_cannot_be_restored_is_refused_and_nothing_is_lost(original, tmp_path):
    whole = original.backup.read_bytes()
    plain = gzip.decompress(whole)
    unchecked = gzip.compress(plain.replace("안녕".encode(), "잘가".encode()))
    cases = [
        (whole[: len(whole) // 2], "damaged"),
        (gzip.compress(plain[: plain.rindex(b"data/secrets/django\0")]), "damaged"),
        (unchecked[:-8] + whole[-8:], "damaged"),
        (gzip.compress(plain.replace(b'{"format":1', b'{"format":2')), "later version"),
        (whole, "is not empty"),
    ]
    with Server(tmp_path) as target:
        (target.data / "channels").mkdir(parents=True)
        (target.data / "channels/mine").write_text("kept")
        before = None
        for content, reason in cases:
            (tmp_path / "file").write_bytes(content)
            assert reason in refusal(target.axit("restore", tmp_path / "file"))
            now = files_of(target.data, "channels", "secrets")
            assert now == (before := before or now)
        assert (target.data / "channels/mine").read_text() == "kept"
        assert not list(target.data.glob("restoring-*"))

    assert "in use" in refusal(original.axit("restore", original.backup))


def test_closed_folders_come_back_closed_and_memory_stays_flat(tmp_path):
    closed = tmp_path / "tree/closed"
    closed.mkdir(parents=True)
    with (closed / "large").open("wb") as file:
        file.truncate(50 * 2**20)
    os.mkfifo(closed / "pipe")
    (closed / "large").chmod(0)
    closed.chmod(0)
    (tmp_path / "out").mkdir()

    tracemalloc.start()
    with tarfile.open(tmp_path / "tar", "w|") as archive:
        Packer(archive, pytest.fail).add_tree("tree", str(tmp_path / "tree"))
    with tarfile.open(tmp_path / "tar", "r|") as archive:
        unpack(archive, tmp_path / "out")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < 5 * 2**20
    for folder in (closed, tmp_path / "out/tree/closed"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0
        folder.chmod(0o700)
        large = (folder / "large").stat()
        assert (stat.S_IMODE(large.st_mode), large.st_size) == (0, 50 * 2**20)


@pytest.mark.parametrize("name", ["../out", "link/out", "{outside}/out", "link"])
def test_an_archive_writes_nothing_outside_its_folder(tmp_path, name):
    (root := tmp_path / "root").mkdir()
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / ("out" if name == "link" else ""))
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(name.format(outside=tmp_path)))
    content.seek(0)

    with (
        pytest.raises((tarfile.ReadError, FileExistsError)),
        tarfile.open(fileobj=content, mode="r|") as archive,
    ):
        unpack(archive, root)
    assert not (tmp_path / "out").exists()
