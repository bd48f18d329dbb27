import os
import random
import shutil

import pytest
from django.core.exceptions import ValidationError

from tickets.edits.actions import delete_file
from tickets.edits.undoing import redo_ticket, undo_revision, undo_ticket
from tickets.steering.tickets import retry_ticket, stop_ticket

NAMES = [
    "a",
    "a/b",
    "a/b/c",
    "보고서.txt",
    "최종 (2) #1 50%.png",
    "repo/x",
    os.fsdecode(b"\xb0\xa1"),
]


@pytest.fixture
def undo(files, owner):
    return lambda ticket, **options: files.applied(undo_ticket(owner, ticket.id, **options))


def scramble(folder, dice):
    """What an agent might do, where files, folders and links keep taking each other's names."""
    for _ in range(dice.randint(1, 4)):
        place, other = (folder / dice.choice(NAMES) for _ in range(2))
        deed = dice.choice(["bytes", "text", "rename", "link", "delete", "repository"])
        if deed == "repository":
            (folder / "repo/.git").mkdir(parents=True, exist_ok=True)
            (folder / "repo/.git/HEAD").write_text("ref: refs/heads/main\n")
            continue
        for parent in reversed(place.relative_to(folder).parents[:-1]):
            if (folder / parent).is_symlink() or (folder / parent).is_file():
                (folder / parent).unlink()
            (folder / parent).mkdir(exist_ok=True)
        is_folder = place.is_dir() and not place.is_symlink()
        shutil.rmtree(place) if is_folder else place.unlink(missing_ok=True)
        if deed == "bytes":
            place.write_bytes(b"\0" + dice.randbytes(20))
        elif deed == "text":
            place.write_text(f"{dice.random()}\r\n")
        elif deed == "link":
            place.symlink_to(f"../nowhere-{dice.random()}")
        elif deed == "rename" and other.is_file():
            other.rename(place)


@pytest.mark.parametrize("seed", range(6))
def test_undo_restores_the_bytes_and_never_destroys_newer_work(files, owner, undo, seed):
    dice, states, tickets = random.Random(seed), [{}], []
    while len(tickets) < 5:
        ticket = files.task(lambda: scramble(files.path, dice))
        if files.contents() != states[-1]:
            states.append(files.contents())
            tickets.append(ticket)

    def differing(one, other):
        return {path for path in one | other if one.get(path) != other.get(path)}

    for number in dice.sample(range(4), 2):
        before, after, now = states[number], states[number + 1], states[-1]
        edit = undo(tickets[number], skip_conflicts=dice.random() < 0.7)
        undone = files.contents()
        assert differing(undone, now) <= differing(before, after) - differing(after, now)
        if not edit.conflicts:
            assert not differing(undone, before) & differing(before, after)
        if edit.state == "applied":
            files.applied(redo_ticket(owner, tickets[number].id))
        else:
            assert undone == now
        assert files.contents() == now

    for ticket, before in reversed(list(zip(tickets, states, strict=False))):
        assert (undo(ticket).conflicts, files.contents()) == ([], before)


def test_later_work_within_the_same_text_is_kept(files, undo):
    files.task("seq 9 > list; chmod 600 list")
    older = files.task("sed -i s/2/two/ list; echo 1 > extra")
    files.task("sed -i s/8/eight/ list")

    undo(older)

    assert files.contents() == {"list": b"1\n2\n3\n4\n5\n6\n7\neight\n9\n"}
    assert (files.path / "list").stat().st_mode & 0o777 == 0o600


def test_a_conflict_is_named_and_nothing_is_touched(stage, files, undo, client, owner):
    older = files.task("echo 1 > a; echo 1 > b")
    files.task("echo 2 > a")
    client.force_login(owner.user)
    assert "<b>a</b>" in client.get(f"/tickets/{older.id}/undo/").text

    edit = undo(older)

    assert (edit.state, edit.conflicts) == ("refused", ["a"])
    assert files.contents() == {"a": b"2\n", "b": b"1\n"}
    assert stage.fresh(older).round.result.data["undo"]["conflicts"] == ["a"]
    undo(older, skip_conflicts=True)
    assert files.contents() == {"a": b"2\n"}


def test_what_another_wrote_between_a_tickets_runs_is_not_undone(stage, files, undo, owner):
    worker = stage.running()
    files.shell("seq 9 > list")
    stop_ticket(owner, worker.run.ticket_id)
    ticket = worker.exit(0)
    files.upload("theirs", b"x")
    retry_ticket(owner, ticket.id)
    worker = stage.start(stage.fresh(ticket))
    files.shell("echo 10 >> list")
    with pytest.raises(ValidationError):
        undo(ticket)
    assert worker.end(ending="engine_error").state == "failed"

    undo(ticket)

    assert files.contents() == {"theirs": b"x"}


def test_asking_twice_undoes_once_and_the_next_agent_is_told(stage, files, undo, owner):
    ticket = files.task("echo 1 > page.html")
    first = undo_ticket(owner, ticket.id)
    assert undo(ticket) == first == undo(ticket)
    assert stage.fresh(ticket).round.result.data["undone"]

    told = stage.running().start["prompt"].partition("What happened in the folder")[2]

    assert '"undo"' in told
    assert "page.html" in told


def test_a_file_that_the_history_left_out_is_never_touched(files, undo, settings):
    settings.MAX_UPLOAD_BYTES = 10
    files.task("seq 100 > shrinks; echo 1 > grows")
    ticket = files.task("echo 1 > shrinks; seq 100 > grows; echo 1 > a; echo 1 > grows-later")
    files.task("seq 100 > grows-later")
    assert undo(ticket, skip_conflicts=True).conflicts == ["grows-later"]
    assert set(files.contents()) == {"shrinks", "grows", "grows-later"}


def test_a_deleted_folder_comes_back_from_the_history(files, owner):
    files.task("mkdir d; echo 1 > d/run; chmod +x d/run")
    deleted = files.applied(delete_file(owner, files.id, "d"))
    files.applied(undo_revision(owner, deleted.revision_id))
    assert os.access(files.path / "d/run", os.X_OK)


def test_undoing_that_a_private_file_became_executable_keeps_it_private(files, undo):
    files.task("echo 1 > key; chmod 600 key")
    undo(files.task("chmod 700 key"))
    assert (files.path / "key").stat().st_mode & 0o777 == 0o600


def test_a_correction_is_compared_and_undone_by_itself(stage, files, undo, client, owner):
    ticket = files.revise(files.task("echo 1 > chart; echo 1 > table"), "echo 2 > chart")
    client.force_login(owner.user)

    def press(kind):
        client.post(f"/tickets/{ticket.id}/{kind}/?latest")
        return files.applied(ticket.edits.latest("id")) and files.contents()

    def cards_undone():
        return [bool(each.result.data.get("undone")) for each in ticket.rounds.order_by("id")]

    changes = client.get(f"/tickets/{ticket.id}/changes/?result={ticket.round.id}")
    assert [(each.path, each.kind) for _, each, _ in changes.context["rows"]] == [
        ("chart", "changed")
    ]
    assert press("undo") == {"chart": b"1\n", "table": b"1\n"}
    assert cards_undone() == [False, True]
    assert press("redo") == {"chart": b"2\n", "table": b"1\n"}
    undo(ticket)
    assert (files.contents(), cards_undone()) == ({}, [True, True])
    assert press("redo") == {"chart": b"2\n", "table": b"1\n"}
    assert cards_undone() == [False, False]
