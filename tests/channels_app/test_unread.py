import pytest

from channels_app.messages import changes
from channels_app.messages.actions import post_message, set_label, show_activity, update_card


@pytest.fixture
def unread(api, owner, talk_channel):
    """The owner's unread messages, and unread replies by thread."""

    def unread():
        [entry] = api(owner).get("/api/v1/unread/").json()["results"]
        return entry["messages"], {int(root): count for root, count in entry["threads"].items()}

    return unread


@pytest.fixture
def read(api, owner, talk_channel):
    return lambda **body: api(owner).post(f"/api/v1/channels/{talk_channel.id}/read/", body)


def test_a_cursor_only_moves_forward_and_never_beyond_the_end(unread, read, teammate, talk_channel):
    for _ in range(3):
        post_message(teammate, talk_channel, "hello")
    read(seq=2)
    read(seq=1)
    assert unread() == (1, {})
    read(seq=10**30)
    post_message(teammate, talk_channel, "later")
    assert unread() == (1, {})


def test_replies_count_only_in_followed_threads(unread, read, owner, teammate, talk_channel):
    theirs, called = (post_message(teammate, talk_channel, "root") for _ in range(2))
    mine = post_message(owner, talk_channel, "root")
    for root, text in [(theirs, "a"), (mine, "a"), (mine, "b"), (called, "@owner")]:
        last = post_message(teammate, talk_channel, text, thread=root)
    assert unread() == (0, {mine.id: 2, called.id: 1})
    read(seq=last.seq)
    read(thread=mine.id, seq=last.seq - 2)
    assert unread() == (0, {mine.id: 1, called.id: 1})
    read()
    assert unread() == (0, {})


@pytest.mark.parametrize("deleted", ["root", "reply"])
def test_deleting_leaves_no_badge(unread, owner, teammate, talk_channel, deleted):
    root = post_message(owner, talk_channel, "root")
    reply = post_message(teammate, talk_channel, "@owner", thread=root)
    changes.delete_message(owner, post_message(teammate, talk_channel, "@owner"))
    assert unread() == (0, {root.id: 1})
    changes.delete_message(owner, {"root": root, "reply": reply}[deleted])
    assert unread() == (0, {})


def test_progress_and_changes_count_for_nothing(unread, read, owner, teammate, agent, talk_channel):
    root = post_message(teammate, talk_channel, "@owner")
    card = post_message(agent, talk_channel, "card", thread=root, kind="ticket")
    assert unread() == (1, {root.id: 1})
    read()
    for step in range(200):
        show_activity(card, "working")
        update_card(card, text="card", data={"step": step})
    set_label(root, "queued")
    changes.edit_message(teammate, root, "@owner again")
    changes.set_reaction(teammate, root, "👍", True)
    changes.set_pinned(teammate, root, True)
    assert unread() == (0, {})


def test_counting_stops_at_a_hundred(unread, agent, talk_channel):
    for _ in range(101):
        post_message(agent, talk_channel, "hello")
    assert unread() == (100, {})
