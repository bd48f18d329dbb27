"""The figures, against the worked example in docs/insights.md."""

import csv
import io
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from channels_app.accounts.actions import update_member, update_profile
from channels_app.accounts.invites import create_invite, revoke_invite
from channels_app.accounts.models import Workspace
from channels_app.messages.actions import post_message
from channels_app.rooms.actions import create_channel
from tickets.gateway.models import ModelCall
from tickets.judges.models import Judgement
from tickets.lifecycle.history import audit
from tickets.lifecycle.models import Round, Ticket
from tickets.runs.models import Run
from tickets.steering.settings import change_channel_policy, change_workspace_policy
from tickets.steering.tickets import retry_ticket, stop_ticket

MIDNIGHT = datetime(2026, 3, 2, tzinfo=ZoneInfo("Asia/Seoul"))
THE_DAY = "?first=2026-03-02&last=2026-03-02"


def at(hours):
    return MIDNIGHT + timedelta(hours=hours)


def task(author, channel, asked, runs, verdicts=()):
    message = post_message(author, channel, "Do it", to_agent=True)
    ticket = Ticket.objects.get(message=message)
    Round.objects.filter(ticket=ticket).update(
        opened_at=at(asked),
        started_at=at(runs[0][0]),
        ended_at=at(runs[-1][1]),
        seconds_run=sum(end - start for start, end in runs) * 3600,
        reruns=len(runs) - 1,
        verdict=verdicts[-1] if verdicts else "",
    )
    common = {"ticket": ticket, "round": ticket.round}
    for start, end in runs:
        times = dict.fromkeys(["expires_at", "deadline_at", "check_due_at", "swept_at"], at(end))
        run = Run.objects.create(
            channel=channel,
            token_digest=f"{ticket.id} {start}",
            closed_at=at(end),
            **common | times,
        )
        Run.objects.filter(id=run.id).update(created_at=at(start))
    for verdict in verdicts:
        Judgement.objects.create(
            workspace=channel.workspace, judge="reviewer", outcome=verdict, **common
        )


def call(member, channel, role, tokens, cost, hour=9):
    made = ModelCall.objects.create(
        workspace=channel.workspace,
        channel=channel,
        member=member,
        role=role,
        input_tokens=tokens - 100,
        output_tokens=100,
        cost=cost and Decimal(cost),
    )
    ModelCall.objects.filter(id=made.id).update(started_at=at(hour))


def table(answer):
    assert answer.content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(answer.content.decode("utf-8-sig"), newline="")))


@pytest.fixture
def secret_channel(teammate):
    return create_channel(teammate, "layoffs", "work", private=True)


@pytest.fixture
def example(owner, teammate, work_channel, talk_channel, secret_channel):
    Workspace.objects.update(created_at=at(-100))
    update_profile(owner.user, time_zone="Asia/Seoul")
    task(owner, work_channel, 9, [(9, 15)], ["done"])
    task(owner, talk_channel, 9.75, [(10, 12), (12, 14)], ["incomplete", "done"])
    task(teammate, talk_channel, 10.5, [(11, 12), (12, 13)], ["incomplete", "incomplete"])
    task(teammate, secret_channel, 11, [(12, 13)], ["done"])
    task(teammate, work_channel, 10.5, [(12.5, 13)])
    call(owner, work_channel, "planner", 1000, "0.10", hour=0)
    call(owner, work_channel, "executor", 50_000, "2.00")
    call(teammate, talk_channel, "executor", 30_000, None)
    call(teammate, secret_channel, "reviewer", 2000, "0.40", hour=23.99)
    for hour in (-0.01, 24):
        call(owner, work_channel, "executor", 999, "9", hour=hour)


class TestFigures:
    def test_they_agree_with_the_worked_example(self, example, api, owner):
        report = api(owner).get(f"/api/v1/insights/{THE_DAY}").json()

        def costs(name):
            rows = report["costs"][name]
            return [
                (r["name"], r["dollars"] and float(r["dollars"]), r["unpriced_tokens"])
                for r in rows
            ]

        assert costs("by_day") == [("2026-03-02", 2.5, 30_000)]
        assert costs("by_channel") == [
            ("#website", 2.1, 0),
            ("Private conversations", 0.4, 0),
            ("#general", None, 30_000),
        ]
        assert costs("by_person") == [("Owner", 2.1, 0), ("Teammate", 0.4, 30_000)]
        assert costs("by_role") == [
            ("Working agent", 2, 30_000),
            ("Reviewer", 0.4, 0),
            ("Planner", 0.1, 0),
        ]
        for name, minutes, bands in (
            ("waiting", [30, 120], [1, 0, 0, 1, 3]),
            ("running", [120, 360], [0, 0, 0, 0, 5]),
        ):
            times = report[name]
            assert [times["median_seconds"] / 60, times["p90_seconds"] / 60] == minutes
            assert [band["rounds"] for band in times["bands"]] == bands
        shares = [level["share"] * 24 for level in report["concurrency"]["levels"]]
        assert (shares, report["concurrency"]["peak"]) == (pytest.approx([18, 2, 2, 1, 1]), 5)
        assert report["reviews"] == {"reviewed": 4, "caught": 2, "rerun": 2, "mended": 1}

    def test_a_run_counts_only_for_its_part_inside_the_period(self, api, owner, work_channel):
        Workspace.objects.update(created_at=at(-100))
        update_profile(owner.user, time_zone="Asia/Seoul")
        task(owner, work_channel, -5, [(-5, 3)])
        task(owner, work_channel, 23, [(23, 24)])
        Run.objects.filter(closed_at=at(24)).update(closed_at=None)

        found = api(owner).get(f"/api/v1/insights/{THE_DAY}").json()["concurrency"]

        assert [level["seconds"] / 3600 for level in found["levels"]] == [20, 4, 0, 0, 0]

    def test_the_page_shows_tokens_where_no_price_is_known(self, example, client, owner):
        client.force_login(owner.user)
        page = client.get(f"/agent/insights/{THE_DAY}").text
        assert all(each in page for each in ("$2.50", "<span>30,000 tokens</span>", "75%"))
        assert "layoffs" not in page

    def test_another_workspace_sees_none_of_it(self, example, api, outsider):
        report = api(outsider).get(f"/api/v1/insights/{THE_DAY}").json()
        assert (report["costs"]["total"]["calls"], report["waiting"]["rounds"]) == (0, 0)
        assert api(outsider).get("/api/v1/audit/").json()["results"] == []

    @pytest.mark.parametrize(
        "query",
        ["first=2026-03-02&last=2026-03-01", "first=2001-01-01", "last=9999-12-31", "last=x"],
    )
    def test_a_wrong_period_is_refused(self, api, client, owner, query):
        client.force_login(owner.user)
        assert api(owner).get(f"/api/v1/insights/?{query}").status_code == 400
        assert 'role="alert"' in client.get(f"/agent/insights/?{query}").text

    def test_only_admins_see_them(self, api, client, teammate):
        client.force_login(teammate.user)
        for path in ("insights/", "insights/csv/", "audit/", "audit/csv/"):
            assert api(teammate).get(f"/api/v1/{path}").status_code == 404
        for path in ("insights/", "audit/"):
            assert client.get(f"/agent/{path}").status_code == 404


class TestCsv:
    def test_it_holds_the_same_figures_in_korean(self, example, api, owner):
        update_profile(owner.user, language="ko", name="김하나")
        rows = table(api(owner).get(f"/api/v1/insights/csv/{THE_DAY}", HTTP_ACCEPT_LANGUAGE="ko"))
        assert ["사람별 비용", "김하나", "2", "2.10000000", "51000", "0", "", ""] in rows
        assert ["채널별 비용", "#general", "1", "", "30000", "30000", "", ""] in rows

    @pytest.mark.parametrize("name", ["=1+1", "+1", "-x", "@SUM(A1)", "007", "3-2", "1e5", "TRUE"])
    def test_text_stays_text(self, api, owner, name):
        update_profile(owner.user, name=name)
        audit(owner, "workflow_saved", name='a,"b"\nc')
        row = table(api(owner).get("/api/v1/audit/csv/"))[1]
        assert (row[2], row[6]) == (f"'{name}", 'a,"b"\nc')


class TestAuditLog:
    def said(self, client, query=""):
        found = client.get(f"/api/v1/audit/{query}").json()["results"]
        return [(each["who"], each["what"], each["task"] or each["details"]) for each in found][
            ::-1
        ]

    def test_it_says_who_did_what_and_can_be_narrowed(self, stage, api, owner, teammate):
        ticket = stage.planned(author=teammate)
        stop_ticket(owner, ticket.id)
        retry_ticket(teammate, ticket.id)
        stage.script(planner="Only an answer.")
        stage.planned("A question")
        change_workspace_policy(owner, delegators="admins")
        change_workspace_policy(owner, paused=True)

        work = [
            ("Teammate", "Started a task", "A task"),
            ("Owner", "Stopped a task", "A task"),
            ("Teammate", "Retried a task", "A task"),
        ]
        assert self.said(api(owner), f"?channel={stage.channel.id}") == work
        assert self.said(api(owner), f"?person={teammate.id}") == work[::2]
        assert self.said(api(owner), "?kind=changed") == [
            ("Owner", "Changed AXIT's rules", "Who may give AXIT work: Admins only"),
            ("Owner", "Paused all agents", ""),
        ]

    def test_it_hears_of_roles_deactivation_and_invites(self, api, owner, teammate):
        update_member(owner, teammate, role="guest", is_active=False)
        revoke_invite(owner, create_invite(owner, "admin").id)
        assert [each[1:] for each in self.said(api(owner), "?kind=people")] == [
            ("Added a person", "Teammate · Member"),
            ("Changed a person's role", "Teammate · Guest"),
            ("Deactivated a person", "Teammate"),
            ("Made an invite", "Admin"),
            ("Revoked an invite", "Admin"),
        ]

    def test_nothing_of_a_private_channel_shows(
        self, stage, api, client, owner, teammate, secret_channel
    ):
        stage.post("Plan the layoffs", secret_channel, teammate)
        change_channel_policy(teammate, secret_channel.id, instructions="The layoffs are in May")
        client.force_login(owner.user)

        for path in ("/agent/audit/", "/api/v1/audit/", "/api/v1/audit/csv/"):
            text = client.get(path).text
            assert ("layoffs" in text, text.count("Private conversations")) == (False, 2)
        assert self.said(api(owner), f"?channel={secret_channel.id}") == []

    def test_pages_hold_every_row_once_in_few_queries(
        self, client, owner, django_assert_max_num_queries
    ):
        for number in range(120):
            audit(owner, "workflow_saved", name=f"flow-{number}.")
        client.force_login(owner.user)
        with django_assert_max_num_queries(25):
            text = client.get("/agent/audit/").text
        text += "".join(client.get(f"/agent/audit/?page={n}").text for n in (2, 3))
        assert [text.count(f"flow-{number}.") for number in range(120)] == [1] * 120


def test_the_audit_log_still_shows_a_setting_that_is_gone(client, owner):
    audit(owner, "settings_changed", None, bygone="7")
    client.force_login(owner.user)
    assert "bygone: 7" in client.get("/agent/audit/").text
