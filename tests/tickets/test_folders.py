import os
import subprocess

import pytest

from tickets.folders.checkpoints import changes_between, take_checkpoint
from tickets.folders.places import Places
from tickets.folders.reading import listing, open_file
from tickets.folders.store import Store
from tickets.lifecycle.delivery import delivery_of


@pytest.fixture
def folder():
    Places(1).prepare(1)
    return Places(1).folder


def changes(act):
    before = take_checkpoint(1)
    act()
    return {each.path: each for each in changes_between(before, take_checkpoint(1))}


def shell(folder, script):
    return lambda: subprocess.run(["sh", "-ec", script], cwd=folder, check=True)


@pytest.mark.parametrize(
    "path",
    [
        "../secret",
        "link",
        "up/secret",
        "pipe",
        "sub",
        "",
        "loop",
        "a\0b",
        "/etc/hostname",
        "x" * 5000,
    ],
)
def test_only_regular_files_inside_the_folder_can_be_read(folder, path):
    shell(folder, "echo s > ../secret; ln -s ../secret link; ln -s .. up; ln -s loop loop")()
    shell(folder, "mkfifo pipe; mkdir sub")()
    with pytest.raises(FileNotFoundError):
        open_file(folder, path)


def test_a_link_that_stays_inside_is_followed(folder):
    shell(folder, "mkdir v2; echo new > v2/page; ln -s v2 latest")()
    with open_file(folder, "latest/page") as file:
        assert file.read() == b"new\n"


def test_a_listing_enters_no_link_and_no_dependency_folder(folder):
    shell(folder, "ln -s .. up; mkdir -p node_modules/x src; touch src/a")()
    assert listing(folder, 100) == ["node_modules/", "src/", "src/a", "up"]


def test_a_checkpoint_sees_what_was_added_changed_and_deleted(folder):
    shell(folder, "echo 1 > same; echo 1 > edited; echo 1 > gone; echo 1 > was-file")()
    edit = "echo 2 > edited; rm gone was-file; mkdir was-file; echo 새 > 'was-file/보고서 #1.txt'"

    found = changes(shell(folder, edit))

    assert {path: each.kind for path, each in found.items()} == {
        "edited": "changed",
        "gone": "deleted",
        "was-file": "deleted",
        "was-file/보고서 #1.txt": "added",
    }


def test_no_git_file_in_the_folder_hides_or_alters_anything(folder):
    script = """
        git init -q .; git init -q nested; echo '*' > .gitignore
        echo '* text eol=lf ident' > .gitattributes; mkfifo nested/.gitattributes pipe
        git config core.fsmonitor 'touch ../ran'
        printf 'a\\r\\n' > nested/windows.txt
    """

    found = changes(shell(folder, script))

    assert set(found) == {".gitignore", ".gitattributes", "nested/windows.txt"}
    with Store(1).open_blob(found["nested/windows.txt"].blob) as stored:
        assert stored.read() == b"a\r\n"
    assert not (folder.parent / "ran").exists()


def test_a_link_is_stored_as_a_link_and_not_as_what_it_points_to(folder):
    shell(folder, "mkdir d ../outside; echo 1 > d/f; echo secret > ../outside/f")()
    found = changes(shell(folder, "rm -r d; ln -s ../outside d"))
    assert (found["d"].blob, found["d/f"].kind) == (None, "deleted")


def test_a_known_file_is_followed_into_whatever_it_becomes(folder):
    shell(folder, "mkdir d; for n in pipe repo link d/closed same-size; do echo 1 > $n; done")()
    script = """
        rm pipe repo link; mkfifo pipe; ln -s d link; echo 2 > same-size; echo 22 > d/closed
        git init -q repo; git -C repo -c user.name=- -c user.email=- commit -qm - --allow-empty
        chmod 000 d/closed d
    """
    assert {path: each.kind for path, each in changes(shell(folder, script)).items()} == {
        **dict.fromkeys(["pipe", "repo"], "deleted"),
        **dict.fromkeys(["link", "d/closed", "same-size"], "changed"),
    }


def test_closed_folders_and_names_that_are_not_text_are_kept(folder):
    def act():
        shell(folder, "mkdir private; echo 1 > private/f; chmod 000 private/f private")()
        (folder / os.fsdecode(b"\xb0\xa1\n.txt")).touch()

    assert set(changes(act)) == {"private/f", "\\xb0\\xa1\n.txt"}


def test_the_result_lists_what_the_checkpoint_left_out(stage, settings):
    settings.MAX_UPLOAD_BYTES = 10
    worker = stage.running()
    shell(worker.folder, "mkdir node_modules; touch node_modules/x; seq 100 > video")()

    result = stage.review(worker.end()).round.result.data

    assert (result["left_out"], result["files"]) == (["node_modules", "video"], [])
    assert not result["no_changes"]


def test_a_file_made_and_removed_across_runs_is_no_change(stage):
    worker = stage.running()
    shell(worker.folder, "touch draft kept")()
    worker = stage.start(worker.exit(137))
    shell(worker.folder, "rm draft; echo more > kept")()
    changes = delivery_of(worker.end().round).changes
    assert [(each.path, each.kind) for each in changes] == [("kept", "added")]
