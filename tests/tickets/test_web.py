import pytest

from channels_app.rooms.actions import add_to_channel, create_channel
from tests.tickets.conftest import KEY
from tests.tickets.folder import content
from tickets.gateway.models import Engine
from workers.scripted.server import ScriptedModel


@pytest.fixture
def private_result(stage, owner):
    worker = stage.running(channel=create_channel(owner, "private", "work", private=True))
    (worker.folder / "최종 #1 50%.html").write_text("<script>1</script>")
    ticket = stage.review(worker.end())
    (worker.folder / "최종 #1 50%.html").write_text("changed since")
    return ticket


def addresses(ticket):
    return [
        f"/api/v1/tickets/{ticket.id}/",
        f"/api/v1/tickets/?channel={ticket.channel_id}",
        f"/api/v1/channels/{ticket.channel_id}/files/최종 %231 50%25.html",
        ticket.card.data["log_url"],
        ticket.round.result.data["files"][0]["url"],
    ]


def test_what_one_may_not_see_is_not_found(
    private_result, client, owner, teammate, guest, outsider
):
    stop, retry = (private_result.card.data[each] for each in ("stop_url", "retry_url"))
    for member, status in [(owner, 200), (teammate, 404), (guest, 404), (outsider, 404)]:
        client.force_login(member.user)
        assert {client.get(each).status_code for each in addresses(private_result)} == {status}
        if status == 404:
            for action in (stop, retry, f"/api/v1{stop}", f"/api/v1{retry}"):
                assert client.post(action).status_code == 404


def test_a_results_file_is_a_download_of_what_the_run_made(private_result, client, owner):
    client.force_login(owner.user)
    *_, current, _, saved = map(client.get, addresses(private_result))
    assert (content(saved), content(current)) == (b"<script>1</script>", b"changed since")
    assert saved["Content-Disposition"].startswith("attachment")
    assert saved["Content-Type"] == "application/octet-stream"


def test_a_guest_sees_a_ticket_but_cannot_stop_it(stage, api, owner, guest, teammate):
    add_to_channel(owner, stage.channel, guest)
    ticket = f"/api/v1/tickets/{stage.planned().id}/"
    assert api(guest).get(ticket).json()["waiting_for"] == "worker"
    assert api(guest).post(f"{ticket}stop/").status_code == 403
    assert api(teammate).post(f"{ticket}stop/").json()["result"] == "Stopped by Teammate."


def test_retry_pressed_twice_opens_one_round(stage, api, owner):
    ticket = stage.planned()
    path = f"/api/v1/tickets/{ticket.id}/"
    assert api(owner).post(f"{path}retry/").status_code == 400
    for action in ("stop", "stop", "retry", "retry"):
        assert api(owner).post(f"{path}{action}/").status_code == 200
    assert ticket.rounds.count() == 2
    assert not ticket.thread.replies.get(kind="result").data["can_retry"]


def test_listing_tickets_takes_as_many_queries_for_many_as_for_one(
    stage, api, owner, django_assert_max_num_queries
):
    for _ in range(5):
        stage.review(stage.running().end())
    client = api(owner)
    with django_assert_max_num_queries(10):
        assert len(client.get("/api/v1/tickets/").json()["results"]) == 5


def test_the_log_pages_backwards(stage, client, owner):
    worker = stage.running()
    for number in range(130):
        worker.command(f"echo <b>{number}</b>")
    client.force_login(owner.user)
    newest = client.get(f"/tickets/{worker.run.ticket_id}/log/")
    earlier = client.get(newest.context["earlier_url"])
    assert "echo &lt;b&gt;129&lt;/b&gt;" in newest.text
    assert (len(earlier.context["lines"]), earlier.context["earlier_url"]) == (30, None)


class TestEngineSettings:
    @pytest.fixture
    def save(self, client, owner, engine):
        client.force_login(owner.user)
        form = {"engine": "claude", "base_url": engine.base_url}
        return lambda **fields: client.post("/engine/", form | fields, follow=True)

    def test_a_key_is_tested_stored_encrypted_and_never_shown(self, save, model):
        model.key = "sk-a-new-key"
        page = save(api_key="sk-a-new-key")
        assert [request.role for request in model.requests] == ["setup"]
        assert Engine.objects.get().key() == "sk-a-new-key"
        assert "sk-a-new-key" not in page.text + str(Engine.objects.values().get())

    def test_a_wrong_key_is_refused_and_the_old_one_kept(self, save):
        page = save(api_key="sk-wrong")
        assert "refused this key" in page.text
        assert "sk-wrong" not in page.text
        assert Engine.objects.get().key() == KEY

    def test_the_model_can_change_without_the_key(self, save, engine):
        save(model="another", base_url=f"{engine.base_url}/v1/")
        assert (Engine.objects.get().model, Engine.objects.get().key()) == ("another", KEY)

    def test_the_saved_key_is_never_sent_to_a_new_address(self, save, model, engine):
        with ScriptedModel(model.script, key=KEY) as elsewhere:
            page = save(base_url=elsewhere.url)
        assert "needs a key" in page.text
        assert Engine.objects.get().base_url == engine.base_url

    def test_only_admins_reach_them(self, client, teammate):
        client.force_login(teammate.user)
        assert client.get("/engine/").status_code == 404
