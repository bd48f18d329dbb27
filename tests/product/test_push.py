from tests.models import roles
from tests.push_service import running_push_service
from tests.server import PASSWORD, Person, Server, until
from workers.scripted.server import ScriptedModel


def test_a_mention_goes_through_the_sweep_and_a_job_to_the_push_service(tmp_path):
    with (
        running_push_service() as service,
        ScriptedModel(roles()) as model,
        Server(tmp_path, AXIT_PUSH_SERVICES=service.url) as server,
    ):
        owner = server.start().set_up("claude", model.url)
        phone = service.subscriber()
        owner.post("push/devices/", **phone.subscription)
        owner.post("members/", username="mina", password=PASSWORD)
        message = Person(server.url, "mina").say(owner.channel("talk"), "@owner 회의 시작해요")

        [push] = until(lambda: phone.pushes)

    assert (push["body"], push["url"]) == ("@owner 회의 시작해요", f"/messages/{message}/")
