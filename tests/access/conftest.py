"""One workspace with one of everything, all of it inside private channels."""

from dataclasses import dataclass
from io import BytesIO

import pytest
from django.db.models.functions import Now
from PIL import Image

from channels_app.accounts import passwords
from channels_app.accounts.access import agent_of
from channels_app.accounts.actions import add_member, update_member
from channels_app.accounts.credentials import issue_token
from channels_app.accounts.invites import accept_invite, create_invite
from channels_app.attachments.actions import store_attachment
from channels_app.messages.actions import post_message
from channels_app.messages.changes import set_pinned
from channels_app.push.devices import add_device
from channels_app.rooms.actions import add_to_channel, create_channel
from tests.conftest import PASSWORD
from tests.push_service import running_push_service
from tests.tickets.conftest import _model, engine, model, own_data_folder, stage  # noqa: F401
from tickets.automation.actions import create_automation
from tickets.automation.workflows import create_workflow
from tickets.edits.actions import upload_file
from tickets.folders.models import Revision
from tickets.github.models import Repository
from tickets.proposals.webhooks import add_webhook
from tickets.sharing.actions import share_result
from tickets.steering.settings import change_channel_policy

# In the channel's name and in all that it holds.
SECRET = "zanzibar"


@dataclass
class World:
    people: dict
    # What stands for `{name}` in the table's addresses and bodies.
    ids: dict


def picture():
    file = BytesIO()
    Image.new("RGB", (4, 4)).save(file, "PNG")
    file.seek(0)
    return file


def outside_things(owner, ticket):
    channel, times = ticket.channel, dict.fromkeys(["connected_at", "due_at", "busy_until"], Now())
    Repository.objects.create(channel=channel, name=SECRET, private=True, **times)
    failed = {"type": "create_issue", "payload": {"title": SECRET}, "state": "failed"}
    fetched = {"repository": SECRET, "kept": [], "replaced_by": ""}
    agent = agent_of(owner.workspace_id)
    return {
        "proposal": ticket.proposals.create(round=ticket.round, **failed).name,
        "fetch": post_message(agent, channel, SECRET, kind="github_fetch", data=fetched).id,
        "webhook": add_webhook(owner, channel.id, SECRET, "https://hook.invalid/")[0].id,
    }


@pytest.fixture
def push_service(settings):
    with running_push_service(settings) as service:
        yield service


@pytest.fixture
def world(request, push_service, owner, teammate, guest, outsider, talk_channel):
    play = request.getfixturevalue("stage")
    play.channel = channel = create_channel(owner, SECRET, "work", private=True)
    for member in (teammate, guest):
        add_to_channel(owner, channel, member)
    # The other workspace's admin was once here too, in the channel, and is deactivated.
    former = accept_invite(create_invite(owner, "admin", channels=[channel.id]), outsider.user)
    update_member(owner, former, is_active=False)
    create_channel(outsider, "elsewhere", "talk")
    bystander = add_member(owner, "bystander", PASSWORD, "member")

    sent, unsent = (store_attachment(owner, channel, f"{SECRET}.png", picture()) for _ in "12")
    message = post_message(owner, channel, SECRET, to_agent=False, attachments=[sent])
    set_pinned(owner, message, True)

    worker = play.running(SECRET)
    (worker.folder / "report.txt").write_text(SECRET)
    done = play.review(worker.finish(SECRET))
    asking = play.running(SECRET)
    asking.call("ask", question=SECRET, options=["a", "b"])
    queued = play.planned(SECRET)
    talk = create_channel(owner, f"{SECRET} talk", "talk", private=True)
    for member in (teammate, guest):
        add_to_channel(owner, talk, member)
    change_channel_policy(owner, talk.id, listening="observe")
    overheard = play.planned(SECRET, talk).observation

    invite = create_invite(owner, "member")
    issue_token(owner.user)
    people = {
        "owner": owner,
        "teammate": teammate,
        "guest": guest,
        "outsider": bystander,
        "other workspace": outsider,
        "signed out": None,
    }
    ids = {
        "secret": SECRET,
        "workspace": owner.workspace_id,
        "member": teammate.id,
        "bystander": bystander.id,
        "reset": passwords.reset_path(owner, teammate).split("/")[-2],
        "invite": invite.id,
        "code": invite.code,
        "token": owner.user.tokens.get().id,
        "device": add_device(owner.user, **push_service.subscriber().subscription).id,
        "channel": channel.id,
        "public": talk_channel.id,
        "message": message.id,
        "attachment": sent.id,
        "unsent": unsent.id,
        "ticket": done.id,
        "queued": queued.id,
        "round": done.round.id,
        "checkpoint": done.revisions.get().after_id,
        "change": done.revisions.get().changes.get().id,
        "share": share_result(owner, done.round.id).id,
        "decision": asking.run.ticket.decisions.get().id,
        "observation": overheard.id,
        "revision": Revision.objects.get(channel=channel).id,
        "edit": upload_file(owner, channel.id, f"{SECRET}.txt", BytesIO()).id,
        "workflow": create_workflow(owner, channel.id, name=SECRET, script="result = 1").id,
        "automation": create_automation(
            owner, channel.id, name=SECRET, request=SECRET, starts="webhook"
        ).id,
    }
    return World(people, ids | outside_things(owner, done))
