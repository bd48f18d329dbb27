"""Each release's workspace opens whole in this version, as a data folder and as a backup."""

import json
import subprocess
from pathlib import Path

import pytest
import requests

from tests.databases import POSTGRESQL
from tests.models import calls, roles, work
from tests.server import Person, Server, until
from tests.stored.reading import KEY, read
from workers.scripted import Shell
from workers.scripted.server import ScriptedModel

RELEASES = sorted(each.parent for each in Path(__file__).parent.glob("*/recorded.json"))


def data_folder(server, release):
    server.data.mkdir()
    subprocess.run(["tar", "-xzf", release / "data.tar.gz", "-C", server.data], check=True)


def backup(server, release):
    """Into the tables of this version, which Compose makes before any other command."""
    for command in (["migrate"], ["restore", release / "backup.tar.gz"]):
        done = server.axit(*command)
        assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module", params=RELEASES, ids=lambda each: each.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def recorded(release):
    return json.loads((release / "recorded.json").read_text(encoding="utf-8"))


@pytest.fixture(params=[backup] if POSTGRESQL else [data_folder, backup])
def put_in_place(request):
    return request.param


def as_far_as(recorded, found):
    """A later version may add fields, and nothing else."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        return {name: as_far_as(recorded[name], found[name]) for name in recorded.keys() & found}
    if isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        return list(map(as_far_as, recorded, found))
    return found


def test_it_reads_as_it_did_and_its_work_goes_on(release, recorded, put_in_place, tmp_path):
    script = roles(executor=work(Shell("echo made > poster.txt")))
    with (
        ScriptedModel(script, key=KEY) as model,
        Server(tmp_path, HTTP_PROXY=model.url, AXIT_KEEP_LOGS_DAYS=0) as server,
    ):
        put_in_place(server, release)
        owner = Person(server.start().url, "owner")
        owner.http.headers["Authorization"] = recorded["token"]

        for address, answer in recorded["answers"].items():
            assert as_far_as(answer, read(owner, address)) == answer, address
        browser = owner.browser()
        for ticket in recorded["answers"]["tickets/"]["results"]:
            thread = f"{server.url}/channels/{ticket['channel']}/threads/{ticket['thread']}/"
            assert ticket["title"] in browser.get(thread).text
        assert "summary.md" in browser.get(f"{server.url}/tickets/1/log/").text
        shared = requests.get(f"{server.url}{recorded['link']}download/summary.md")
        assert shared.content == b"# Sales\n"

        owner.post(f"tickets/{recorded['undoable']}/undo/")
        until(lambda: owner.file(1, "summary.md") == "# Sales\n")

        # The model takes only the stored key.
        [question] = owner.get(f"decisions/?ticket={recorded['asking']}")["results"]
        owner.post(f"decisions/{question['id']}/answer/", choice="Green")
        assert owner.ended(recorded["asking"])["state"] == "done"
        assert "Which colour?" in calls(model, "executor")[0].prompt
        assert owner.file(1, "poster.txt") == "made\n"
        assert "Traceback" not in server.output
