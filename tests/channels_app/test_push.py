import threading
from datetime import UTC, datetime, time, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from django.db.models.functions import Now
from django.utils import timezone

from channels_app.accounts.actions import update_member, update_profile
from channels_app.live.presence import look
from channels_app.messages.actions import post_message, update_card
from channels_app.messages.changes import delete_message
from channels_app.messages.unread import mark_read
from channels_app.models import Channel, ChannelMember, Device, Notification, PushPreferences
from channels_app.push import outbox, sending
from channels_app.push.actions import notify, set_preferences
from channels_app.push.devices import MAX_DEVICES, add_device
from channels_app.push.health import problem
from channels_app.push.quiet_hours import end_of_quiet
from channels_app.rooms.actions import add_to_channel, create_channel
from tests.push_service import running_push_service
from tests.server import until

DEVICES = "/api/v1/push/devices/"


@pytest.fixture
def service(settings):
    with running_push_service(settings) as service:
        yield service


@pytest.fixture
def subscribe(service, teammate):
    def subscribe(status=201):
        subscriber = service.subscriber(status)
        add_device(teammate.user, **subscriber.subscription)
        return subscriber

    return subscribe


@pytest.fixture
def phone(subscribe):
    return subscribe()


@pytest.fixture
def room(owner, teammate):
    channel = create_channel(owner, "plans", "talk", private=True)
    add_to_channel(owner, channel, teammate)
    return channel


@pytest.fixture
def tell(agent, teammate, room):
    def tell(kind="result", text="Done."):
        request = post_message(teammate, room, "Please")
        card = post_message(agent, room, text, thread=request, kind="result")
        notify(card, [teammate], kind)
        return card

    return tell


def deliver_all():
    for each in Notification.objects.values_list("id", flat=True):
        outbox.deliver(each)


def let_time_pass():
    Notification.objects.exclude(due_at=None).update(due_at=Now())


def test_a_result_arrives_once_signed_and_in_the_persons_language(api, teammate, phone, tell):
    update_profile(teammate.user, language="ko")
    card = tell(text="@teammate **보고서**를 <b>만들었어요</b>")
    deliver_all()
    deliver_all()

    [push] = phone.pushes
    assert push["title"] == "#plans 결과가 나왔어요"
    assert push["body"] == "@teammate 보고서를 <b>만들었어요</b>"
    assert push["url"] == f"/messages/{card.id}/"
    assert phone.signed_by == api(teammate).get("/api/v1/push/settings/").json()["public_key"]
    assert phone.ttl > 0


def test_mentions_and_direct_messages_are_pushed_and_nothing_else(
    owner, teammate, agent, room, phone
):
    direct = Channel.objects.create(workspace=owner.workspace, kind="direct", private=True)
    direct.members.add(owner, teammate)
    post_message(owner, room, "nothing for you, `@teammate`")
    post_message(teammate, room, "@teammate a note to myself")
    progress = post_message(agent, room, "@teammate planning", kind="ticket")
    update_card(progress, text="@teammate working", data={})
    post_message(owner, room, "@teammate look")
    post_message(owner, direct, "@teammate lunch?")
    deliver_all()
    assert [(each["title"], each["body"]) for each in phone.pushes] == [
        ("Owner mentioned you in #plans", "@teammate look"),
        ("Owner", "@teammate lunch?"),
    ]


def test_someone_mentioned_in_a_question_hears_of_it_once_as_a_question(agent, teammate, room):
    notify(post_message(agent, room, "@teammate which one?"), [teammate, teammate], "question")
    assert list(Notification.objects.values_list("kind", flat=True)) == ["question"]


@pytest.mark.parametrize(
    "reason", ["looking", "read", "removed", "deactivated", "muted", "unwanted", "deleted"]
)
def test_what_has_changed_since_it_was_stored_holds_a_push_back(
    owner, teammate, room, phone, reason
):
    message = post_message(owner, room, "@teammate look")
    place = ChannelMember.objects.filter(member=teammate)
    {
        "looking": lambda: look(uuid4(), teammate.id, room.id),
        "read": lambda: mark_read(teammate, room, message.seq),
        "removed": place.delete,
        "deactivated": lambda: update_member(owner, teammate, is_active=False),
        "muted": lambda: place.update(muted=True),
        "unwanted": lambda: set_preferences(teammate.user, kinds=["result"]),
        "deleted": lambda: delete_message(owner, message),
    }[reason]()
    deliver_all()
    assert phone.pushes == []
    assert Notification.objects.get().due_at is None


def test_a_question_gets_through_a_muted_channel_and_can_hide_its_text(teammate, phone, tell):
    ChannelMember.objects.update(muted=True)
    set_preferences(teammate.user, show_text=False)
    tell("question", "Fire whom?")
    deliver_all()
    assert [each["body"] for each in phone.pushes] == ["Open AXIT to read it."]


@pytest.mark.django_db(transaction=True)
def test_a_long_result_fits_a_dead_device_goes_and_nobody_waits_for_a_slow_one(subscribe, tell):
    stalled, dead, fine = subscribe(), subscribe(410), subscribe()
    stalled.answering.clear()
    tell(text="3분기 매출을 정리했습니다 🎉 " * 3000)
    sender = threading.Thread(target=lambda: (deliver_all(), connection.close()))
    sender.start()

    until(lambda: fine.pushes and Device.objects.count() == 2)
    assert not Device.objects.filter(endpoint=dead.subscription["endpoint"]).exists()
    deliver_all()  # as a second copy of the Celery message would
    assert stalled.pushes == []
    stalled.answering.set()
    sender.join()
    assert stalled.pushes == fine.pushes
    [push] = fine.pushes
    assert push["body"].startswith("3분기 매출을")
    assert push["body"].endswith("…")


def test_the_sweep_wakes_a_job_only_for_those_with_a_device(monkeypatch, owner, phone, tell):
    woken = []
    monkeypatch.setattr(outbox.deliver, "apply_async", lambda ids, **_: woken.extend(ids))
    notify(tell(), [owner], "result")
    outbox.wake_due()
    assert woken == [Notification.objects.exclude(member=owner).get().id]
    assert Notification.objects.get(member=owner).due_at is None


def test_the_largest_push_fits():
    worst = sending.Push("\x01" * 999, "\x01" * 99999, f"/messages/{2**63}/", f"message-{2**63}")
    assert len(worst.encode().encode()) <= 3993


def test_only_the_device_that_failed_is_tried_again(settings, subscribe, tell):
    settings.PUBLIC_URL = "https://axit.example.com"
    busy, fine = subscribe(503), subscribe()
    tell()
    deliver_all()
    assert "HTTP 503" in problem()
    busy.status = 201
    deliver_all()
    assert busy.pushes == []
    let_time_pass()
    deliver_all()
    assert (len(busy.pushes), len(fine.pushes), problem()) == (1, 1, None)


@pytest.mark.parametrize(
    ("status", "asked", "seconds"), [(429, "900", 900), (406, None, 10), (503, "soon", 10)]
)
def test_a_busy_service_is_left_alone_as_long_as_it_asks(subscribe, tell, status, asked, seconds):
    subscribe(status).retry_after = asked
    tell()
    before = timezone.now()
    deliver_all()
    assert Notification.objects.get().due_at > before + timedelta(seconds=seconds - 1)


def test_a_service_gets_the_same_token_for_hours(phone, tell):
    for _ in range(3):
        tell()
    deliver_all()
    expiries = {expiry for expiry, _token in phone.tokens}
    assert len(set(phone.tokens)) == len(expiries) < len(phone.tokens)


def test_a_service_that_never_answers_is_given_up(monkeypatch, phone, tell):
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.02)
    phone.answering.clear()
    tell()
    for _ in outbox.RETRY_AFTER:
        deliver_all()
        assert Notification.objects.get().due_at is not None
        let_time_pass()
    deliver_all()
    assert Notification.objects.get().due_at is None
    assert "Timeout" in Device.objects.get().error


def test_the_claim_of_a_sender_that_died_runs_out(monkeypatch, phone, tell):
    tell()
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "send", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            deliver_all()
    let_time_pass()
    deliver_all()
    assert len(phone.pushes) == 1


def test_quiet_hours_hold_a_push_until_they_end(teammate, phone, tell):
    update_profile(teammate.user, time_zone="Asia/Seoul")
    now, hour = timezone.now().astimezone(ZoneInfo("Asia/Seoul")), timedelta(hours=1)
    hours = {"quiet_from": (now - hour).time(), "quiet_until": (now + hour).time()}
    set_preferences(teammate.user, quiet=True, **hours)
    tell()
    deliver_all()
    assert (phone.pushes, Notification.objects.get().due_at) == ([], now + hour)
    set_preferences(teammate.user, quiet=False)
    let_time_pass()
    deliver_all()
    assert len(phone.pushes) == 1


@pytest.mark.parametrize(
    ("zone", "start", "end", "now", "expected"),
    [
        ("Asia/Seoul", 22, 7, "01-01 12:59", None),
        ("Asia/Seoul", 22, 7, "01-01 13:00", "01-01 22:00"),
        ("Asia/Seoul", 22, 7, "01-01 21:59", "01-01 22:00"),
        ("Asia/Seoul", 22, 7, "01-01 22:00", None),
        ("Asia/Seoul", 12, 13, "01-01 03:30", "01-01 04:00"),
        ("Asia/Seoul", 12, 13, "01-01 05:00", None),
        ("America/New_York", 22, 7, "03-14 04:00", "03-14 11:00"),
    ],
)
def test_quiet_hours_follow_the_persons_own_clock(zone, start, end, now, expected):
    def moment(text):
        return text and datetime.fromisoformat(f"2027-{text}Z")

    preferences = PushPreferences(quiet=True, quiet_from=time(start), quiet_until=time(end))
    found = end_of_quiet(preferences, ZoneInfo(zone), moment(now))
    assert (found and found.astimezone(UTC)) == moment(expected)


@pytest.mark.parametrize(
    ("endpoint", "is_known"),
    [
        ("https://fcm.googleapis.com/fcm/send/a:b", True),
        ("https://web.push.apple.com/abc", True),
        ("https://updates.push.services.mozilla.com/wpush/v2/abc", True),
        ("https://wns2-sg2p.notify.windows.com/w/?token=a%2b", True),
        ("http://fcm.googleapis.com/a", False),
        ("https://fcm.googleapis.com.example.com/a", False),
        ("https://fcm.googleapis.com@example.com/a", False),
        ("https://example.com\\.push.apple.com/a", False),
        ("https://example.com/.push.apple.com/a", False),
    ],
)
def test_only_known_push_services_are_believed(endpoint, is_known):
    assert sending.is_known_service(endpoint) == is_known


def test_a_bad_subscription_is_refused(api, owner, service, settings):
    good = service.subscriber().subscription
    bad_keys = {**good, "keys": {**good["keys"], "p256dh": "AAAA"}}
    assert list(api(owner).post(DEVICES, bad_keys).json()) == ["keys"]
    settings.PUSH_SERVICES = []
    assert list(api(owner).post(DEVICES, good).json()) == ["endpoint"]


def test_the_test_button_says_what_each_service_answered(api, teammate, subscribe):
    assert api(teammate).post("/api/v1/push/test/").status_code == 400
    fine, _redirecting = subscribe(), subscribe(307)
    results = api(teammate).post("/api/v1/push/test/").json()["results"]
    assert sorted(each["error"] for each in results) == ["", "127.0.0.1: TooManyRedirects"]
    assert len(fine.pushes) == 1


def test_signing_out_silences_that_browser_alone(client, teammate, service, phone):
    client.force_login(teammate.user)
    client.post(DEVICES, service.subscriber().subscription, content_type="application/json")
    assert Device.objects.count() == 2
    client.post("/sign-out/")
    assert Device.objects.get().endpoint == phone.subscription["endpoint"]


def test_the_oldest_device_makes_room(subscribe):
    first, *_others = [subscribe() for _ in range(MAX_DEVICES + 1)]
    assert Device.objects.count() == MAX_DEVICES
    assert not Device.objects.filter(endpoint=first.subscription["endpoint"]).exists()
