import re

import pytest
import requests

from tests.models import roles
from tests.server import PASSWORD, Person, Server, until
from workers.launchers.bubblewrap import find_binary
from workers.scripted.server import ScriptedModel


@pytest.fixture
def model():
    with ScriptedModel(roles(), key="right-key") as model:
        yield model


def test_the_setup_link_works_once_and_only_with_its_token(tmp_path, model):
    with Server(tmp_path) as server:
        server.start()
        assert requests.get(f"{server.url}/healthz").json() == {"status": "ok"}
        assert "password" not in requests.get(f"{server.url}/setup/guess/").text
        assert "subscription" in requests.get(server.setup_link).text

        server.set_up("codex", model.url, "right-key")

        assert requests.get(server.setup_link).url.endswith("/sign-in/")
        assert b"right-key" not in b"".join(
            each.read_bytes() for each in server.data.glob("axit.*")
        )
        assert "already running" in server.axit("serve", "--port", "0").stderr


def test_the_setup_command_names_what_is_wrong_and_keeps_nothing_of_it(tmp_path, model):
    with Server(tmp_path) as server:

        def setup(*options):
            account = ("--admin", "owner", "--password", PASSWORD, "--engine", "claude")
            return server.axit("setup", *account, *options)

        assert "--api-key: Enter an API key" in setup().stderr
        wrong = setup("--base-url", model.url, "--api-key", "wrong-key")
        assert (wrong.returncode, "refused this key" in wrong.stderr) == (1, True)
        assert setup("--base-url", model.url, "--api-key", "right-key").returncode == 0

        channels = Person(server.start().url, "owner").get("channels/")["results"]
        assert [channel["kind"] for channel in channels] == ["work", "talk"]


def test_where_ubuntu_blocks_the_sandbox_chat_starts_and_the_fix_is_shown(own_product, tmp_path):
    blocked = tmp_path / "bwrap"
    blocked.write_text(
        "#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2\nexit 1"
    )
    blocked.chmod(0o755)
    product = own_product(AXIT_BWRAP=blocked)
    owner = product.owner

    failed = owner.ended(owner.ask(owner.channel(), "Work"))

    assert failed["failure"]["code"] == "sandbox"
    assert "apparmor_parser" in failed["failure"]["fix"]
    assert "apparmor_parser" in product.server.output
    assert "apparmor_parser" in owner.page("/")

    blocked.write_text(f'#!/bin/sh\nexec {find_binary()} "$@"')
    owner.post(f"tickets/{failed['id']}/retry/")
    assert owner.ended(failed["id"])["state"] == "done"


def test_a_sandbox_that_is_killed_as_it_starts_is_started_again(own_product, tmp_path):
    mark, bwrap = tmp_path / "kill-the-next", tmp_path / "bwrap"
    bwrap.write_text(f'#!/bin/sh\nrm {mark} && kill -9 $$\nexec {find_binary()} "$@"')
    bwrap.chmod(0o755)
    owner = own_product(AXIT_BWRAP=bwrap).owner
    mark.touch()

    ticket = owner.ended(owner.ask(owner.channel(), "Work"))

    assert [run["ending"] for run in ticket["runs"]] == ["killed", "success"]


def test_the_demo_shows_a_plan_the_queue_a_supervisor_line_and_a_rerun(tmp_path):
    with Server(tmp_path, TMPDIR=tmp_path) as server:
        server.start("demo", "--no-open")
        visitor = requests.Session()
        assert "scripted" in visitor.get(re.search(r"http://\S+", server.output)[0]).text
        visitor.headers["X-CSRFToken"] = visitor.cookies["csrftoken"]
        api = f"{server.url}/api/v1"

        def tickets():
            return visitor.get(f"{api}/tickets/").json()["results"]

        until(lambda: tickets()[1]["waiting_for"] == "folder")
        until(lambda: [each["state"] for each in tickets()] == ["done", "done"], timeout=150)
        site = tickets()[0]
        assert site["checks"][0]["outcome"] == "ok"
        assert [review["outcome"] for review in site["reviews"]] == ["incomplete", "done"]
        channel = f"{api}/channels/{site['channel']}"
        assert "Our workshop" in visitor.get(f"{channel}/files/index.html").text

        root = visitor.post(f"{channel}/messages/", json={"text": "Do my taxes"}).json()["id"]
        until(lambda: "scripted" in visitor.get(f"{channel}/messages/?thread={root}").text)

        server.stop()
        assert not list(tmp_path.glob("axit-demo-*"))
