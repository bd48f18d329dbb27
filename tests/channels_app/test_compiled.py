"""What is kept for speed never shows anything stale."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from channels_app.messages.actions import post_message
from channels_app.messages.changes import delete_message, edit_message, set_pinned, set_reaction
from channels_app.rooms.actions import (
    create_channel,
    describe_channel,
    set_agent_working,
    set_muted,
)


def test_a_drawn_message_follows_every_change(client, owner, teammate, talk_channel):
    def page():
        return client.get(f"/channels/{talk_channel.id}/history/").text

    def rename():
        teammate.user.name = "Renamed"
        teammate.user.save()

    def speak_korean():
        owner.user.language = "ko"
        owner.user.save()

    owner.user.language = "en"
    owner.user.save()
    client.force_login(owner.user)
    message = post_message(teammate, talk_channel, "first")
    for change, shown in [
        (lambda: edit_message(teammate, message, "second"), "second"),
        (rename, "Renamed"),
        (lambda: set_pinned(owner, message, True), 'data-pinned="true"'),
        (lambda: post_message(owner, talk_channel, "yes", thread=message), "1 reply"),
        (lambda: set_reaction(owner, message, "👍", True), "👍"),
        (lambda: delete_message(teammate, message), "was deleted"),
        (speak_korean, "삭제"),
    ]:
        assert shown not in page()
        change()
        assert shown in page()


def test_a_session_that_has_expired_lets_nobody_in(client, owner):
    client.force_login(owner.user)
    assert client.get("/api/v1/channels/").status_code == 200
    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    assert client.get("/api/v1/channels/").status_code == 401


def test_an_id_too_large_for_the_database_is_not_found(client, owner):
    client.force_login(owner.user)
    assert client.get(f"/channels/{2**64}/history/").status_code == 404


def test_the_sidebar_follows_every_change(client, owner, talk_channel):
    def sidebar():
        return client.get("/channels/").text.partition('<div id="channels">')[2].split("</nav>")[0]

    def speak_korean():
        owner.user.language = "ko"
        owner.user.save()

    owner.user.language = "en"
    owner.user.save()
    client.force_login(owner.user)
    for change, shown in [
        (lambda: describe_channel(owner, talk_channel, name="renamed"), "renamed"),
        (lambda: set_muted(owner, talk_channel, True), "Muted"),
        (lambda: set_agent_working(talk_channel.id, True), 'title="AXIT is working">'),
        (lambda: create_channel(owner, "another", "work"), "another"),
        (speak_korean, "채널"),
    ]:
        assert shown not in sidebar()
        change()
        assert shown in sidebar()
