"""Commits on their way into the folder, and a ticket's changes on their way out."""

import subprocess
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.tickets.conftest import KEY
from tests.tickets.outside.conftest import PAGE
from tickets.edits.editor import apply_due
from tickets.folders.places import Places
from tickets.github.connecting import disconnect
from tickets.github.models import Repository

PULL = {"title": "Fix the date", "body": "As asked."}


@pytest.fixture
def folder(outside, hub):
    outside.poll()
    return Places(outside.channel.id).folder


def edited(*lines, text=PAGE):
    for line in lines:
        text = text.replace(f"line {line}\n", f"new {line}\n")
    return text


def other_work(outside, files):
    worker = outside.stage.running()
    outside.write(worker, files)
    worker.finish()


def test_a_pull_request_holds_only_its_tickets_changes(outside, hub, folder):
    other_work(outside, {"page.txt": edited(1), "other.txt": "Unmerged"})
    hub.commit({"page.txt": edited(6)})
    files = {"page.txt": edited(1, 12), "새 폴더/:a b.txt": "New", "run.log": "Ignored"}

    proposal = outside.sent("create_pull_request", files, **PULL)

    assert hub.pulls[1] == {"branch": proposal.outgoing["branch"], "draft": True}
    assert hub.files(hub.pulls[1]["branch"]) == {
        ".gitignore": "*.log\n",
        "page.txt": edited(6, 12),
        "새 폴더/:a b.txt": "New",
    }


@pytest.mark.parametrize(
    ("files", "reason", "detail"),
    [
        ({"other.txt": "Builds on unmerged work"}, "conflict", "other.txt"),
        ({"run.log": "Ignored"}, "no_changes", ""),
        ({"settings.bin": f"\0key={KEY}"}, "secret", "settings.bin"),
    ],
)
def test_what_cannot_be_a_pull_request_says_why(outside, hub, folder, files, reason, detail):
    other_work(outside, {"other.txt": "Unmerged"})
    proposal = outside.sent("create_pull_request", files, **PULL)
    assert (proposal.reason, proposal.detail) == (reason, detail)
    assert hub.git("branch", "--list", "axit/*") == ""


def test_where_there_are_no_drafts_it_is_an_ordinary_pull_request(outside, hub, folder):
    hub.has_drafts = False
    proposal = outside.sent("create_pull_request", {"new.txt": "New"}, **PULL)
    assert (proposal.state, hub.pulls[1]["draft"]) == ("applied", False)


def test_a_token_that_may_not_push_fails_at_once_and_says_so(outside, hub, folder):
    hub.may_push = False
    proposal = outside.sent("create_pull_request", {"new.txt": "New"}, **PULL)
    assert (proposal.state, "The token is not allowed" in proposal.detail) == ("failed", True)


def test_a_ci_file_needs_a_person_who_approves_that_very_commit(outside, hub, folder):
    files = {".github/workflows/ci.yml": "on: push", "page.txt": None}
    proposal = outside.sent("create_pull_request", files, **PULL)
    assert [each["code"] for each in proposal.decision.payload["reasons"]] == ["protected"]
    assert hub.git("branch", "--list", "axit/*") == ""
    other_work(outside, {".github/workflows/ci.yml": "on: everything"})

    outside.decide(proposal)

    sent = hub.files(hub.pulls[1]["branch"])
    assert sent == {".gitignore": "*.log\n", ".github/workflows/ci.yml": "on: push"}


def test_no_hook_or_setting_of_the_agents_runs_and_no_token_is_left(
    outside, hub, folder, tmp_path, monkeypatch
):
    ran, commands, run = tmp_path / "ran", [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda c, **o: commands.append(c) or run(c, **o))
    files = {
        ".git/config": f"[core]\nfsmonitor = touch {ran}\n[filter 'x']\nsmudge = touch {ran}",
        ".git/hooks/pre-push": f"#!/bin/sh\ntouch {ran}",
        ".gitattributes": "* filter=x diff=x merge=x",
    }

    assert outside.sent("create_pull_request", files, **PULL).outgoing["files"] == [
        ".gitattributes"
    ]

    assert not ran.exists()
    kept = b"".join(each.read_bytes() for each in folder.parent.rglob("*") if each.is_file())
    assert hub.token.encode() not in kept
    assert any("push" in each for each in commands)
    assert not any(word in str(commands) for word in (hub.token, "Authorization"))


class TestMerging:
    @pytest.fixture
    def merge(self, outside, hub, folder):
        outside.policy(rules={"merge_pull_request": {"mode": "ask"}})
        hub.git("branch", "fix", "main")
        hub.commit({"fix.txt": "Fixed"}, "fix")
        return outside.sent("merge_pull_request", number=hub.open_pull("mina", "Fix", "", "fix"))

    def check(self, hub, conclusion):
        hub.check_runs[:] = [{"name": "CI", "conclusion": conclusion, "output": {"summary": None}}]

    def test_its_row_names_and_links_the_pull_request(self, outside, hub, merge):
        [row] = outside.cards("proposals")[0].data["rows"]
        assert (row["subject"], row["url"]) == ("Fix", f"{hub.site}/{hub.name}/issues/1")

    def test_it_waits_for_checks_that_are_running(self, outside, hub, merge):
        self.check(hub, None)
        assert outside.decide(merge).state == "approved"
        self.check(hub, "success")
        assert (outside.later(merge).state, "fix.txt" in hub.files("main")) == ("applied", True)

    @pytest.mark.parametrize(
        "statuses", [[], [{"context": "x", "state": "error", "description": ""}]]
    )
    def test_no_checks_or_a_failed_status_is_not_green(self, outside, hub, merge, statuses):
        if statuses:
            self.check(hub, "success")
        hub.statuses = statuses
        assert (outside.decide(merge).reason, hub.issues[1]["state"]) == ("checks", "open")

    def test_checks_that_the_token_cannot_read_are_not_green(self, outside, hub, merge):
        hub.fine_grained = True
        hub.statuses = [{"context": "x", "state": "success", "description": ""}]
        assert "takes a classic token" in outside.decide(merge).detail
        assert hub.issues[1]["state"] == "open"

    def test_a_draft_says_what_a_person_must_do_first(self, outside, hub, merge):
        self.check(hub, "success")
        hub.pulls[1]["draft"] = True
        assert "Mark it ready for review" in outside.decide(merge).detail

    def test_a_commit_that_came_after_the_approval_is_not_merged(self, outside, hub, merge):
        self.check(hub, "success")
        hub.commit({"fix.txt": "Something else"}, "fix")
        assert (outside.decide(merge).reason, hub.issues[1]["state"]) == ("changed", "open")


class TestFetching:
    def test_commits_wait_their_turn_and_merge_into_what_was_done_meanwhile(
        self, stage, outside, hub, folder
    ):
        worker = stage.running()
        hub.commit({"page.txt": edited(1), ".gitignore": None, "new.txt": "New"})
        outside.poll()
        assert (folder / "page.txt").read_text() == PAGE
        outside.write(worker, {"page.txt": edited(12)})

        later = stage.planned()
        worker.finish()
        outside.bring_in()

        found = {each.name: each.read_text() for each in folder.iterdir()}
        assert found == {"page.txt": edited(1, 12), "new.txt": "New"}
        assert stage.fresh(later).waiting_for == "worker"

    def test_a_fetch_that_is_disconnected_while_it_waits_frees_the_folder(
        self, stage, outside, hub
    ):
        worker = stage.running()
        outside.poll()
        later = stage.planned()
        disconnect(stage.author, stage.channel.id)
        worker.finish()
        outside.bring_in()
        assert (stage.fresh(later).waiting_for, list(worker.folder.iterdir())) == ("worker", [])

    def test_unmerged_work_is_kept_and_named_until_a_person_gives_it_up(
        self, stage, outside, hub, folder, api
    ):
        other_work(outside, {"page.txt": "Ours"})
        hub.commit({"page.txt": "Theirs", "new.txt": "New"})

        outside.poll()

        _first, card = outside.cards("github_fetch")
        assert (card.data["kept"], (folder / "page.txt").read_text()) == (["page.txt"], "Ours")
        assert (folder / "new.txt").exists()
        assert api(stage.author).post(f"/api/v1/fetches/{card.id}/take/").status_code == 202
        apply_due(stage.channel.id)
        assert (folder / "page.txt").read_text() == "Theirs"

    def test_a_file_too_large_for_the_folder_is_named(self, outside, hub, settings):
        settings.MAX_UPLOAD_BYTES = 50
        outside.poll()
        assert outside.cards("github_fetch")[0].data["left_out"] == ["page.txt"]


class TestReviewing:
    @pytest.fixture
    def opened(self, outside, folder):
        return outside.sent("create_pull_request", {"new.txt": "New"}, **PULL)

    def test_a_comment_drafted_long_before_its_review_is_heard(self, outside, hub, opened):
        Repository.objects.update(connected_at=timezone.now() - timedelta(days=1))
        outside.poll()
        hub.comment_on_line(1, ("lint[bot]", "Bot"), "Too long", "new.txt")
        outside.poll()
        drafted = f"{timezone.now() - timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}"
        comment = hub.comment_on_line(1, "mina", "Say more", "new.txt")
        comment |= {"created_at": drafted, "updated_at": drafted}
        hub.review(1, "mina", "", "COMMENTED")

        outside.poll()

        assert [each.text for each in outside.cards("github")] == ["Say more"]

    def test_a_push_that_a_person_got_ahead_of_is_made_again(self, stage, outside, hub, opened):
        def asked_to_push(files):
            hub.comment_on_line(1, "mina", "Say more", "new.txt")
            worker = stage.start(outside.poll())
            outside.write(worker, files)
            name = outside.propose(worker, "push_to_pull_request", number=1, message="More")
            worker.finish()
            return outside.gate(name)

        outside.policy(rules={"push_to_pull_request": {"mode": "ask"}})
        waiting, branch = asked_to_push({"new.txt": "More"}), hub.pulls[1]["branch"]
        hub.commit({"theirs.txt": "Theirs"}, branch)

        assert "Someone has pushed" in outside.decide(waiting).detail
        outside.decide(asked_to_push({}))
        assert {"new.txt": "More", "theirs.txt": "Theirs"}.items() <= hub.files(branch).items()
