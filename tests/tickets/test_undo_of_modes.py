"""What git cannot hold: private modes, and empty folders."""

import os

from tickets.edits.undoing import redo_ticket, undo_ticket

ODD_NAME = os.fsdecode(b"\xb0\xa1")


def modes(files):
    found = files.path.rglob("*")
    return {str(each.relative_to(files.path)): each.stat().st_mode & 0o777 for each in found}


def test_what_was_private_comes_back_private(files, owner):
    files.task("mkdir keys; echo 1 > keys/a; echo 2 > run; echo 3 > open; chmod 644 open")
    files.task("chmod 700 keys run; chmod 600 keys/a")
    ticket = files.task("rm -r keys run open")

    files.applied(undo_ticket(owner, ticket.id))

    assert modes(files) == {"keys": 0o700, "keys/a": 0o600, "run": 0o700, "open": 0o644}


def test_undo_and_redo_leave_exactly_the_folders_that_there_were(files, owner):
    files.task(f"mkdir -p 보고서/2026 old/{ODD_NAME}")
    before = modes(files).keys()
    ticket = files.task("echo 1 > 보고서/2026/a; rm -r old; mkdir -p site/img; echo 1 > site/a")
    after = modes(files).keys()

    files.applied(undo_ticket(owner, ticket.id))
    assert modes(files).keys() == before
    files.applied(redo_ticket(owner, ticket.id))
    assert modes(files).keys() == after
