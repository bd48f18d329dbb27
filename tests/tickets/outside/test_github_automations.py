from tickets.automation.actions import create_automation
from tickets.automation.models import Occurrence
from tickets.lifecycle.models import Ticket

TRIAGE = {"name": "Triage", "request": "Find the cause", "starts": "github"}


def test_a_listed_persons_label_starts_it_once(stage, hub, outside):
    wanted = {"github_event": "issue_labelled", "github_label": "Bug"}
    create_automation(stage.author, stage.channel.id, **TRIAGE, **wanted)
    for login, title, label in (
        ("stranger", "Not listed", "bug"),
        ("mina", "Another label", "idea"),
        ("mina", "It crashes", "bug"),
    ):
        hub.open_issue("stranger", title)
        hub.label(len(hub.issues), login, label)

    outside.poll(), outside.poll()

    ticket = Occurrence.objects.get().ticket
    assert "#3 It crashes" in ticket.request.partition("Outside text follows")[2]
    assert (ticket.requester, ticket.may_write) == (stage.author, False)


def test_an_issue_that_calls_the_agent_itself_gets_no_second_ticket(stage, hub, outside):
    create_automation(stage.author, stage.channel.id, **TRIAGE)
    hub.open_issue("mina", body="@AXIT fix the date")

    outside.poll()

    assert (Ticket.objects.count(), Occurrence.objects.count()) == (1, 0)
