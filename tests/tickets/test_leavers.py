from channels_app.accounts.actions import update_member
from channels_app.rooms.actions import create_channel
from tickets.steering.decisions import decisions_for
from tickets.steering.settings import change_channel_policy
from tickets.steering.tickets import retry_ticket


def test_a_deactivated_persons_tasks_stop_and_nobody_elses(stage, owner, teammate):
    worker = stage.running(author=teammate)
    worker.call("ask", question="Which colour?")
    queued = stage.planned(author=teammate)
    unplanned = stage.post(author=teammate)
    unseen = stage.planned(
        author=teammate, channel=create_channel(teammate, "own", "work", private=True)
    )
    anothers = stage.planned()

    update_member(owner, teammate, is_active=False)

    ended = [worker.exit(0), stage.fresh(queued), stage.plan(unplanned), stage.fresh(unseen)]
    assert [each.state for each in ended] == ["stopped"] * 4
    assert decisions_for(owner) == []
    assert stage.fresh(anothers).waiting_for == "worker"
    retry_ticket(owner, queued.id)
    assert stage.fresh(queued).waiting_for == "folder"


def test_what_was_overheard_from_them_starts_nothing(stage, owner, teammate, talk_channel):
    stage.channel = talk_channel
    for mode in ("observe", "auto"):
        change_channel_policy(owner, talk_channel.id, listening=mode)
    overheard = stage.post("A typo!", author=teammate)

    update_member(owner, teammate, is_active=False)

    assert (stage.plan(overheard).state, stage.model.requests) == ("stopped", [])
    assert not talk_channel.messages.filter(author__is_bot=True)
