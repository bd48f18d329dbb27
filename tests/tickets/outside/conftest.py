"""A channel connected to the GitHub stand-in. The test takes the part of the sweep."""

import pytest
from django.db.models.functions import Now

from channels_app.messages.models import Message
from tests.github.server import GitHubStandIn
from tickets.edits.editor import apply_due
from tickets.github.connecting import connect
from tickets.github.models import Repository
from tickets.intake.github.fetching import bring_in, due_fetches
from tickets.intake.github.polling import due_repositories, poll_github
from tickets.lifecycle.models import Ticket
from tickets.proposals.gate import due_proposals, pass_gate
from tickets.proposals.models import Proposal
from tickets.proposals.steering import change_write_policy
from tickets.steering.decisions import Answer, answer_decision

PAGE = "".join(f"line {number}\n" for number in range(1, 13))


@pytest.fixture
def unconnected_hub(tmp_path, settings):
    with GitHubStandIn(tmp_path) as hub:
        hub.commit({"page.txt": PAGE, ".gitignore": "*.log\n"})
        settings.GITHUB_API_URL = hub.api_url
        yield hub


@pytest.fixture
def hub(unconnected_hub, owner, work_channel):
    connect(owner, work_channel.id, unconnected_hub.name, unconnected_hub.token, ["Mina"])
    return unconnected_hub


class Outside:
    def __init__(self, stage):
        self.stage, self.channel = stage, stage.channel

    def policy(self, **fields):
        change_write_policy(self.stage.author, self.channel.id, **fields)

    def propose(self, worker, type, depends_on=(), replaces="", **payload):
        """Returns the proposal's id, or the refusal's text."""
        arguments = {"payload": payload, "depends_on": list(depends_on), "replaces": replaces}
        answer = worker.call("propose", type=type, **arguments)
        return answer["text"].split()[2].rstrip(".") if answer["ok"] else answer["text"]

    def sent(self, type, files=None, **payload):
        """A whole task that makes one proposal. Returns it as the gate leaves it."""
        worker = self.stage.running()
        self.write(worker, files or {})
        name = self.propose(worker, type, **payload)
        assert name.startswith("so_"), name
        worker.finish()
        return self.gate(name)

    def write(self, worker, files):
        for path, text in files.items():
            (worker.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (worker.folder / path).unlink() if text is None else (worker.folder / path).write_text(
                text
            )

    def gate(self, name=None):
        while due := due_proposals().order_by("id").first():
            pass_gate(due.id)
        return name and Proposal.objects.get(name=name)

    def later(self, proposal):
        Proposal.objects.filter(id=proposal.id).update(due_at=Now())
        return self.gate(proposal.name)

    def decide(self, proposal, choice="approve", by=None):
        answer_decision(by or self.stage.author, proposal.decision_id, Answer(choice))
        return self.gate(proposal.name)

    def poll(self):
        """Returns the channel's newest ticket."""
        Repository.objects.update(due_at=Now())
        while due := due_repositories().first():
            poll_github(due.id)
        self.bring_in()
        return Ticket.objects.order_by("id").last()

    def bring_in(self):
        while due := due_fetches().first():
            bring_in(due.id)
            apply_due(self.channel.id)

    def cards(self, kind):
        return list(Message.objects.filter(channel=self.channel, kind=kind).order_by("id"))


@pytest.fixture
def outside(stage):
    return Outside(stage)
