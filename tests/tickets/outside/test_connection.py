"""Connecting, polling and reading: the token, paging, ETags, limits and errors."""

import hmac
import json
from datetime import timedelta

import pytest
from django.db.models.functions import Now
from django.utils import timezone

from channels_app.rooms.actions import create_channel
from tickets.cipher import encrypt
from tickets.folders.places import Places
from tickets.github.models import GitHubEvent, Repository
from tickets.intake.github.polling import due_repositories, wake_if_signed
from tickets.lifecycle.models import History


@pytest.fixture
def path(work_channel):
    return f"/api/v1/channels/{work_channel.id}/github/"


def test_the_token_is_tried_stored_encrypted_and_never_shown(api, owner, path, unconnected_hub):
    hub, admin = unconnected_hub, api(owner)
    for wrong in (
        {"token": "wrong"},
        {"name": "acme/other"},
        {"name": "../.."},
        {"logins": ["a[bot]"]},
    ):
        refused = admin.put(path, {"name": hub.name, "token": hub.token} | wrong)
        assert (refused.status_code, next(iter(wrong)) in refused.json()) == (400, True)

    made = admin.put(path, {"name": f"{hub.site}/ACME/website.git", "token": hub.token}).json()

    assert (made["name"], made["account"], made["base_branch"]) == (hub.name, hub.account, "main")
    assert hub.token not in str([made, *Repository.objects.values(), *History.objects.values()])


def test_the_token_is_not_sent_to_a_changed_address(api, owner, path, outside, hub, settings):
    settings.GITHUB_API_URL = f"{hub.site}/other/api/v3"
    hub.requests.clear()
    outside.poll()
    assert api(owner).put(path, {"name": hub.name}).status_code == 400
    assert (hub.requests, "Enter it again" in Repository.objects.get().problem) == ([], True)


def test_a_next_page_at_another_address_is_not_followed(outside, hub):
    hub.links_to = f"{hub.site}/other"
    for _ in range(101):
        hub.open_issue("stranger")
    outside.poll()
    assert not [each for each in hub.requests if each.path.startswith("/other")]


def test_a_repository_serves_one_channel(api, owner, hub):
    path = f"/api/v1/channels/{create_channel(owner, 'other', 'work').id}/github/"
    assert api(owner).put(path, {"name": hub.name, "token": hub.token}).status_code == 400


def test_only_admins_see_the_settings_and_only_readers_the_proposals(
    api, client, outside, hub, teammate, outsider, guest
):
    proposal = outside.sent("create_issue", title="A", body="B")
    for member in (teammate, outsider):
        client.force_login(member.user)
        for page in ("github", "outside-writes", "webhooks"):
            address = f"channels/{outside.channel.id}/{page}/"
            assert api(member).get(f"/api/v1/{address}").status_code == 404
            assert client.get(f"/{address}").status_code == 404
    for member, status in ((teammate, 200), (outsider, 404), (guest, 404)):
        assert api(member).get(f"/api/v1/proposals/{proposal.name}/").status_code == status


def test_a_merge_can_never_be_left_to_the_agent(api, owner, work_channel):
    path = f"/api/v1/channels/{work_channel.id}/outside-writes/"
    statuses = [
        api(owner).patch(path, {"rules": {"merge_pull_request": {"mode": mode}}}).status_code
        for mode in ("auto", "ask")
    ]
    rules = api(owner).get(path).json()["rules"]
    assert (statuses, rules["merge_pull_request"]) == ([400, 200], {"mode": "ask", "cap": 1})


def test_a_quiet_repository_costs_none_of_the_rate_limit(outside, hub):
    hub.comment(hub.open_issue("mina"), "mina", "Hello")
    outside.poll()
    remaining = hub.remaining
    hub.requests.clear()
    outside.poll()
    assert ({each.status for each in hub.requests}, hub.remaining) == ({304}, remaining)


def test_every_page_is_read_also_behind_a_full_first_one(outside, hub):
    number = hub.open_issue("mina")
    for _ in range(100):
        hub.comment(number, "stranger", "Me too")
    outside.poll()
    hub.comment(number, "mina", "@AXIT fix it")
    assert (outside.poll().request, GitHubEvent.objects.count()) == ("@AXIT fix it", 102)


def test_what_was_said_before_the_connection_starts_nothing(outside, hub):
    hub.comment(hub.open_issue("mina"), "mina", "@AXIT fix it")["created_at"] = (
        "2020-01-01T00:00:00Z"
    )
    assert outside.poll() is None


def test_at_the_rate_limit_it_waits_for_the_reset_and_loses_nothing(outside, hub):
    hub.open_issue("mina", body="@AXIT fix it")
    hub.remaining = 0
    hub.requests.clear()
    assert (outside.poll(), outside.poll(), len(hub.requests)) == (None, None, 1)
    hub.remaining = 100
    Repository.objects.update(busy_until=Now())
    assert outside.poll().request == "@AXIT fix it"
    assert not outside.cards("github_problem")


def test_a_secondary_rate_limit_that_lasts_doubles_the_pause(outside, hub):
    def pause_after(refusals):
        for _ in range(refusals):
            hub.fail_once("GET", "", 403, "You have exceeded a secondary rate limit.")
            Repository.objects.update(busy_until=Now())
            before = timezone.now()
            outside.poll()
        return Repository.objects.get().busy_until - before

    assert pause_after(3) > timedelta(seconds=239)
    Repository.objects.update(busy_until=Now())
    outside.poll()
    pause_after(1)
    assert Repository.objects.get().busy_until < timezone.now() + timedelta(seconds=61)


def test_writing_too_quickly_is_waited_out(outside, hub):
    hub.fail_once("POST", "/issues$", 422, "Validation Failed. was submitted too quickly")
    proposal = outside.sent("create_issue", title="A", body="B")
    assert (proposal.state, outside.later(proposal).state) == ("approved", "applied")


def test_a_renamed_repository_is_followed_and_nothing_said_meanwhile_is_lost(outside, hub):
    outside.poll()
    hub.rename("acme/site")
    hub.commit({"new.txt": "New"})
    hub.open_issue("mina", body="@AXIT fix it")

    assert outside.poll().request == "@AXIT fix it"
    assert (Repository.objects.get().name, outside.cards("github_problem")) == ("acme/site", [])


def test_a_write_is_not_sent_to_where_the_repository_has_moved_since(outside, hub):
    outside.policy(rules={"create_issue": {"mode": "ask"}})
    proposal = outside.sent("create_issue", title="A", body="B")
    hub.rename("others/website")
    assert (outside.decide(proposal).reason, hub.issues) == ("target_changed", {})


def test_the_folder_follows_a_new_default_branch(outside, hub):
    outside.poll()
    hub.git("branch", "release/#2", "main")
    hub.commit({"new.txt": "New"}, "release/#2")
    hub.default_branch = "release/#2"
    outside.poll()
    assert (Places(outside.channel.id).folder / "new.txt").read_text() == "New"


def test_an_empty_repository_says_what_it_lacks(outside, hub):
    hub.git("update-ref", "-d", "refs/heads/main")
    outside.poll()
    assert "has no commits yet" in outside.cards("github_problem")[0].data["problem"]


def test_an_error_halfway_loses_nothing(outside, hub):
    outside.poll()
    hub.open_issue("mina", body="@AXIT fix it")
    hub.fail_once("GET", "/pulls/comments", 502)
    assert (outside.poll(), outside.poll().request) == (None, "@AXIT fix it")


def test_a_revoked_token_is_reported_once(outside, hub):
    hub.token = "another"
    outside.poll()
    outside.poll()
    [card] = outside.cards("github_problem")
    assert "Enter a new one" in card.data["problem"]


def test_a_signed_webhook_only_wakes_the_poller(api, client, owner, path, outside, hub):
    secret = api(owner).post(f"{path}secret/").json()["secret"]
    outside.poll()
    body = json.dumps({"comment": {"user": {"login": "mina"}, "body": "@AXIT fix it"}}).encode()

    def deliver(key):
        signature = f"sha256={hmac.digest(key.encode(), body, 'sha256').hex()}"
        address = f"/channels/{outside.channel.id}/github/webhook/"
        answer = client.post(
            address, body, "application/json", headers={"X-Hub-Signature-256": signature}
        )
        return answer.status_code, due_repositories().exists()

    assert [deliver("wrong"), deliver(secret)] == [(404, False), (204, True)]
    assert outside.poll() is None


def test_the_example_in_githubs_documentation_is_rightly_signed(outside, hub):
    Repository.objects.update(encrypted_webhook_secret=encrypt("It's a Secret to Everybody"))
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert wake_if_signed(outside.channel.id, b"Hello, World!", signature)


class TestReading:
    def test_what_is_read_is_marked_as_outside_text(self, stage, hub):
        hub.git("branch", "fix", "main")
        hub.commit({"fix.txt": "Fixed"}, "fix")
        number, worker = hub.open_pull("mina", "Fix", "The body", "fix"), stage.running()
        hub.comment(number, "stranger", "A comment")
        hub.comment_on_line(number, "mina", "On a line", "fix.txt")
        hub.statuses = [{"context": "lint", "state": "error", "description": "Too long"}]
        for what, found in {
            "issues": "is_pull_request",
            "pull_requests": '"draft": false',
            "issue": "The body",
            "comments": "A comment",
            "review_comments": "On a line",
            "files": "+Fixed",
            "checks": "Too long",
        }.items():
            text = worker.call("github_read", what=what, number=number)["text"]
            assert (text[:12], found in text) == ("Outside text", True)
        assert "does not exist" in worker.call("github_read", what="issue", number=9)["text"]

    def test_a_resent_call_gets_the_first_answer_without_asking_again(self, stage, hub):
        number, worker = hub.open_issue("mina"), stage.running()
        first = worker.call("github_read", what="issue", number=number)
        hub.requests.clear()
        worker.seq -= 1
        assert (worker.call("github_read", what="issue", number=number), hub.requests) == (
            first,
            [],
        )
