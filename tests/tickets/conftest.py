"""The control plane in this process. The test takes the parts of the jobs, runner and worker."""

from dataclasses import dataclass, field

import pytest
from django.db.models.functions import Now

from channels_app.messages.actions import post_message
from tests.models import roles
from tests.tickets.folder import Folder
from tickets.folders.checkpoints import take_checkpoint
from tickets.folders.models import Checkpoint
from tickets.folders.places import Places
from tickets.gateway.models import Engine
from tickets.judges.reviewer import review_ticket
from tickets.lifecycle.models import Ticket
from tickets.planning.planner import plan_ticket
from tickets.runs import presence
from tickets.runs.closing import close_run
from tickets.runs.events import Numbered
from tickets.runs.models import Run
from tickets.runs.starting import start_run
from workers.engines.catalog import ENGINES
from workers.launchers.base import Exit
from workers.scripted.server import ScriptedModel

KEY = "sk-the-real-key"


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture(scope="session")
def _model():
    with ScriptedModel(roles()) as model:
        yield model


@pytest.fixture
def model(_model):
    _model.script, _model.key = roles(), KEY
    _model.requests.clear()
    return _model


@pytest.fixture
def engine(request, workspace, model):
    name = getattr(request, "param", "claude")
    engine = Engine(workspace=workspace, name=name, base_url=model.url)
    engine.model = ENGINES[name].default_model
    engine.set_key(KEY)
    engine.save()
    return engine


@dataclass
class Worker:
    run: Run
    boot: dict
    start: dict = field(default_factory=dict)
    seq: int = 0

    @property
    def token(self):
        return self.boot["token"]

    @property
    def folder(self):
        return Places(self.run.channel_id).folder

    def report(self, **event):
        self.seq += 1
        return presence.report(self.run, Numbered(self.seq, event))

    def call(self, tool, **arguments):
        return self.report(kind="call", tool=tool, arguments=arguments)

    def hear(self):
        """Take what the server has for the agent, as an engine would. Returns the follow-ups."""
        follow_ups = presence.news(Run.objects.get(id=self.run.id), after=0)
        for each in [*self.start["follow_ups"], *(each["id"] for each in follow_ups)]:
            self.report(kind="delivered", id=each)
        return [each["text"] for each in follow_ups]

    def finish(self, text="All done."):
        self.hear()
        self.call("step_done", step=1)
        return self.end(text)

    def command(self, command, output="", exit_code=0):
        used = {"tool": "shell", "command": command, "output": output, "exit_code": exit_code}
        self.report(kind="tool", failed=bool(exit_code), **used)

    def end(self, text="All done.", ending="success"):
        self.report(kind="outcome", ending=ending, text=text)
        return self.exit(0)

    def exit(self, status):
        close_run(self.run, Exit(status))
        return Ticket.objects.get(id=self.run.ticket_id)


class Stage:
    def __init__(self, model, author, channel):
        self.model, self.author, self.channel = model, author, channel

    def script(self, **scripts):
        self.model.script = roles(**scripts)

    def post(self, text="Make a site", channel=None, author=None, **options):
        message = post_message(author or self.author, channel or self.channel, text, **options)
        return Ticket.objects.filter(message=message).first()

    def reply(self, ticket, text, author=None, **options):
        author = author or self.author
        return post_message(author, ticket.channel, text, thread=ticket.thread, **options)

    def plan(self, ticket):
        plan_ticket(ticket.id)
        return self.fresh(ticket)

    def planned(self, *arguments, **options):
        return self.plan(self.post(*arguments, **options))

    def start(self, ticket):
        run, boot = start_run(ticket, "test-host")
        Places(run.channel_id).prepare(ticket.id)
        run.opening = (
            take_checkpoint(run.channel_id) if boot["writes"] else Checkpoint(channel=run.channel)
        )
        run.opening.save()
        run.save(update_fields=["opening"])
        return Worker(run, boot, presence.confirm(run, boot["epoch"]))

    def running(self, *arguments, **options):
        return self.start(self.planned(*arguments, **options))

    def review(self, ticket):
        review_ticket(ticket.id)
        return self.fresh(ticket)

    def make_due(self, ticket):
        Ticket.objects.filter(id=ticket.id).update(due_at=Now())

    def fresh(self, ticket):
        return Ticket.objects.get(id=ticket.id)


@pytest.fixture
def stage(engine, model, owner, work_channel, monkeypatch):
    # Only the test sweeps, and a slow moment between two of its steps is no outage.
    monkeypatch.setattr("tickets.runs.expiry.OUTAGE_SECONDS", 45)
    return Stage(model, owner, work_channel)


@pytest.fixture
def files(stage):
    return Folder(stage)
