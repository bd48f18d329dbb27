"""The forms of workflows and automations."""

import pytest

from channels_app.rooms.actions import add_to_channel, create_channel
from tickets.automation.actions import create_automation
from tickets.automation.launching import start_workflow
from tickets.automation.models import Automation, Workflow
from tickets.automation.workflows import create_workflow
from tickets.lifecycle.models import Ticket
from tickets.steering.tickets import stop_ticket

FORM = {
    "name": "Changed",
    "request": "Go",
    "script": "result = 2",
    "input": "Go",
    "starts": "schedule",
    "repeat": "day",
    "at": "09:00",
    "weekday": 0,
    "day": 1,
    "time_zone": "UTC",
    "github_event": "comment",
    "client_id": "once",
}


@pytest.fixture
def channel(teammate):
    return create_channel(teammate, "plans", "work", private=True)


@pytest.fixture
def paths(teammate, channel):
    automation = create_automation(teammate, channel.id, name="Mine", request="Go").id
    workflow = create_workflow(teammate, channel.id, name="Mine", script="result = 1").id
    ticket = start_workflow(teammate, channel.id, "make", "Go").id
    stop_ticket(teammate, ticket)
    automations, workflows = (
        f"/channels/{channel.id}/{each}/" for each in ("automations", "workflows")
    )
    return [
        *(f"{automations}new/", f"{automations}{automation}/edit/", f"/tickets/{ticket}/again/"),
        *(f"{workflows}new/", f"{workflows}{workflow}/edit/", f"{workflows}{workflow}/"),
    ]


def test_only_whoever_may_delegate_there_can_send_one(
    client, paths, channel, owner, teammate, guest
):
    add_to_channel(teammate, channel, guest)
    for member, status in ((owner, 404), (guest, 403)):
        client.force_login(member.user)
        assert {client.post(path, FORM).status_code for path in paths} == {status}


def test_each_form_does_its_job(client, paths, teammate):
    client.force_login(teammate.user)
    for path in paths:
        assert client.get(path).status_code == 200
        assert client.post(path, FORM, follow=True).redirect_chain, path

    assert [each.name for each in (*Automation.objects.all(), *Workflow.objects.all())] == [
        "Changed"
    ] * 5
    assert Ticket.objects.latest("id").script == "result = 2"


def test_a_refused_script_comes_back_with_its_fault(client, channel, teammate):
    client.force_login(teammate.user)
    page = client.post(
        f"/channels/{channel.id}/workflows/new/", FORM | {"script": "a = 1\nb = ("}
    ).text
    assert ("Line 2:" in page, "a = 1\nb = (" in page) == (True, True)
