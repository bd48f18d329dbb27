import json

import pytest
from anyio.from_thread import start_blocking_portal
from channels.testing import WebsocketCommunicator
from django.db import close_old_connections
from django.db.models.functions import Now
from django.test import Client

from channels_app.accounts.actions import set_language
from channels_app.accounts.credentials import issue_token
from channels_app.live import bus, hints, hub, presence
from channels_app.live.models import Look
from channels_app.live.routing import application
from channels_app.live.socket import NOT_UNDERSTOOD, SIGNED_OUT
from channels_app.messages.actions import post_message, stream_text
from channels_app.rooms.actions import (
    add_to_channel,
    create_channel,
    remove_from_channel,
    set_agent_working,
)
from tests.server import until

pytestmark = pytest.mark.django_db(transaction=True)


class Socket:
    """A client whose server runs on another thread's loop, as it does in the product."""

    def __init__(self, loop, headers):
        self.loop = loop
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        self.line = WebsocketCommunicator(application, "/ws/events/", encoded)
        self.accepted, _ = loop.call(self.line.connect, 10)
        self.frames = []

    def say(self, **frame):
        self.loop.call(self.line.send_json_to, frame)

    def next(self, wanted):
        while True:
            output = self.loop.call(self.line.receive_output, 10)
            self.frames.append(json.loads(output["text"]) if "text" in output else output)
            if self.frames[-1]["type"] == wanted:
                return self.frames[-1]

    def events(self, count):
        events = []
        while len(events) < count:
            events += self.next("events")["events"]
        return events


@pytest.fixture
def dial(monkeypatch):
    # The communicator would keep the hub's threads from giving their connections back.
    monkeypatch.setattr("channels.testing.application.no_op", close_old_connections)
    sockets = []
    with start_blocking_portal() as loop:

        def dial(**headers):
            sockets.append(Socket(loop, headers))
            return sockets[-1]

        yield dial
        for socket in sockets:
            loop.call(socket.line.disconnect)


@pytest.fixture
def listen(dial):
    def listen(member):
        socket = dial(authorization=f"Token {issue_token(member.user)}")
        socket.next("channels")
        return socket

    return listen


@pytest.fixture
def screen(dial):
    def screen(member, origin="http://localhost:8000", client=None):
        client = client or Client()
        client.force_login(member.user)
        cookie = f"sessionid={client.session.session_key}"
        return dial(cookie=cookie, host="localhost:8000", origin=origin)

    return screen


def test_a_post_arrives_as_it_happens(listen, owner, teammate, talk_channel):
    post_message(owner, talk_channel, "before")
    socket = listen(teammate)
    post_message(owner, talk_channel, "안녕하세요")
    [event] = socket.events(1)
    assert (event["seq"], event["message"]["text"]) == (2, "안녕하세요")


def test_strangers_and_other_sites_are_turned_away(dial, screen, owner):
    assert not dial().accepted
    assert not dial(authorization="Token wrong").accepted
    assert not screen(owner, origin="http://localhost:9000").accepted
    assert screen(owner).accepted


def test_a_reader_catches_up_in_order(listen, owner, talk_channel):
    for number in range(120):
        post_message(owner, talk_channel, str(number))
    socket = listen(owner)
    socket.say(channel=talk_channel.id, after=5)
    assert [event["seq"] for event in socket.events(115)] == list(range(6, 121))


def test_a_gap_in_the_hints_loses_nothing(monkeypatch, listen, owner, talk_channel):
    socket = listen(owner)
    monkeypatch.setattr(hints, "channel_changed", lambda _: None)
    post_message(owner, talk_channel, "unannounced")
    bus.publish(bus.GAP)
    assert socket.events(1)[0]["message"]["text"] == "unannounced"


def test_a_hint_that_is_lost_unnoticed_is_made_up_for(monkeypatch, listen, owner, talk_channel):
    monkeypatch.setattr(hub, "RECHECK_SECONDS", 0.05)
    monkeypatch.setattr(hints, "channel_changed", lambda _: None)
    socket = listen(owner)
    post_message(owner, talk_channel, "unannounced")
    assert socket.events(1)[0]["message"]["text"] == "unannounced"


def test_a_private_channel_is_silent_until_one_is_added(listen, owner, teammate, talk_channel):
    private = create_channel(owner, "private", "talk", private=True)
    public_root = post_message(owner, talk_channel, "root")
    socket = listen(teammate)
    socket.say(channel=private.id, after=0)
    stream_text(post_message(owner, private, "secret"), "key", "secret")
    stream_text(public_root, "key", "**open**")
    assert socket.next("stream")["html"] == "<p><strong>open</strong></p>\n"
    assert "secret" not in str(socket.frames)

    add_to_channel(owner, private, teammate)
    assert private.id in socket.next("channels")["channels"]
    post_message(owner, private, "welcome")
    assert socket.events(1)[0]["message"]["text"] == "welcome"


def test_each_screen_is_drawn_in_its_readers_language(screen, owner, teammate, talk_channel):
    set_language(teammate.user, "ko")
    root = post_message(owner, talk_channel, "root")
    english, korean = screen(owner), screen(teammate)
    post_message(owner, talk_channel, "reply", thread=root)
    assert "1 reply" in english.events(1)[0]["summary"]
    assert "답글 1개" in korean.events(1)[0]["summary"]


def test_the_live_dot_follows_the_agent(listen, owner, work_channel):
    socket = listen(owner)
    for working in (True, False):
        set_agent_working(work_channel.id, working)
        assert socket.next("working")["working"] is working


def test_signing_out_closes_the_socket(screen, client, owner):
    socket = screen(owner, client=client)
    socket.next("channels")
    client.post("/sign-out/")
    assert socket.next("websocket.close")["code"] == SIGNED_OUT


@pytest.mark.parametrize("hinted", [True, False])
def test_removal_cuts_the_feed_at_once(monkeypatch, listen, owner, teammate, talk_channel, hinted):
    private = create_channel(owner, "private", "talk", private=True)
    add_to_channel(owner, private, teammate)
    socket = listen(teammate)
    if not hinted:
        monkeypatch.setattr(hints, "seat_changed", lambda _: None)
    remove_from_channel(owner, private, teammate)
    post_message(owner, private, "secret")
    assert socket.next("channels")["channels"] == [talk_channel.id]
    post_message(owner, talk_channel, "open")
    socket.events(1)
    assert "secret" not in str(socket.frames)


def test_a_look_lasts_until_it_is_withdrawn_or_lapses(listen, owner, talk_channel):
    def looking():
        return presence.is_looking(owner.id, talk_channel.id)

    socket = listen(owner)
    endings = [
        lambda: socket.say(looking=None),
        lambda: Look.objects.update(until=Now()),
        lambda: socket.loop.call(socket.line.disconnect),
    ]
    for end in endings:
        socket.say(looking=talk_channel.id)
        until(looking, 10)
        end()
        until(lambda: not looking(), 10)


def test_typing_is_shown_only_from_those_inside(listen, owner, teammate, guest, talk_channel):
    watcher, stranger = listen(owner), listen(guest)
    stranger.say(typing=talk_channel.id, thread=None)
    stranger.say()
    stranger.next("websocket.close")
    listen(teammate).say(typing=talk_channel.id, thread=None)
    assert watcher.next("typing")["name"] == "Teammate"


def test_a_poke_stays_in_its_workspace(screen, owner, outsider):
    socket = screen(owner)
    hints.poke(outsider.workspace_id, "theirs")
    hints.poke(owner.workspace_id, "ours")
    assert socket.next("poke")["name"] == "ours"


def test_a_frame_that_makes_no_sense_is_answered_with_the_right_form(listen, owner):
    socket = listen(owner)
    socket.say(channel="general")
    closing = socket.next("websocket.close")
    assert closing["code"] == NOT_UNDERSTOOD
    assert "after" in closing["reason"]
