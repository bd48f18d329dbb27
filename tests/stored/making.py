"""`python -m tests.stored.making` stores a workspace that this version has made."""

import json
import shutil
import sqlite3
import sys
import tarfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.models import by_request, plan, roles, work
from tests.server import PASSWORD, Person, Server, until
from tests.stored.reading import KEY, MODEL_URL, addresses, read
from workers.scripted import Call, Shell, Text, in_order
from workers.scripted.server import ScriptedModel

SCRIPT = roles(
    planner=by_request(
        Summarise=plan("Sales summary", ["Write the summary"], ["summary.md exists"]),
        고쳐=plan("요약 고치기", ["합계 넣기"]),
        Announce=plan("Announcement", access="read"),
        poster=plan("Poster"),
    ),
    executor=by_request(
        Summarise=work(
            Shell("cp /inbox/*/매출.csv .; echo '# Sales' > summary.md"),
            Call("remember", {"text": "Sums are in won."}),
            report="The summary is in `summary.md`.",
        ),
        고쳐=work(Shell("echo '합계 300' >> summary.md"), report="합계를 넣었어요."),
        Announce=work(
            Call("propose", {"type": "post_message", "payload": {"channel": 2, "text": "Ready."}})
        ),
        poster=in_order(
            Call("ask", {"question": "Which colour?", "options": ["Blue", "Green"]}), Text("Asked.")
        ),
    ),
)

PARK_NOW = """
from django.db.models.functions import Now
from tickets.lifecycle.models import Ticket
Ticket.objects.exclude(park_at=None).update(park_at=Now())
"""
# No deadline passes while the workspace is stored, and nothing names the machine that made it.
FOR_KEEPS = """
from channels_app.accounts.models import Invite
from tickets.automation.models import Automation
from tickets.runs.models import Run
from tickets.sharing.models import Share
far = "2200-01-01T00:00Z"
Share.objects.update(expires_at=far)
Invite.objects.update(expires_at=far)
Automation.objects.exclude(due_at=None).update(due_at=far)
Run.objects.update(handle="")
"""


def talk(owner, url):
    member = owner.post("members/", username="analyst", password=PASSWORD, name="분석 담당")["id"]
    guest = owner.post("members/", username="guest", password=PASSWORD, role="guest")["id"]
    analyst = Person(url, "analyst")
    owner.post("channels/2/members/", member=guest)
    owner.post("invites/", channels=[2])

    root = owner.say(2, "@analyst 3분기매출을 **정리**해 주세요 🎉")
    analyst.say(2, "네, 오늘 중으로 할게요.", thread=root)
    for path in ("reactions/👍/", "pin/"):
        analyst.call("PUT", f"channels/2/messages/{root}/{path}").raise_for_status()
    edited, deleted = (f"channels/2/messages/{owner.say(2, 'A draft')}/" for _ in range(2))
    owner.call("PATCH", edited, json={"text": "Lunch is at noon."}).raise_for_status()
    owner.call("DELETE", deleted).raise_for_status()

    private = owner.post("channels/", name="인사", kind="talk", private=True)["id"]
    owner.say(private, "Only for those inside.")
    analyst.say(owner.post("directs/", members=[member])["id"], "잠깐 시간 되세요?")


def give_work(server, owner):
    owner.call("PATCH", "agent/", json={"round_cost": "25"}).raise_for_status()
    owner.call("PUT", "channels/1/files/notes.txt", data=b"By hand.\n").raise_for_status()
    table = {"file": ("매출.csv", "품목,값\n사과,100\n배,200\n")}
    attachment = owner.call("POST", "channels/1/attachments/", files=table).json()["id"]

    shared = owner.ended(owner.ask(1, "Summarise the sales", attachments=[attachment]))["id"]
    undoable = owner.ended(owner.ask(1, "요약을 고쳐 줘"))["id"]
    owner.ended(owner.ask(1, "Announce it"))
    until(lambda: owner.get("proposals/?state=waiting")["results"])
    asking = owner.ask(1, "Make a poster")
    owner.once(asking, lambda seen: seen["waiting_for"] == "person")
    server.python(PARK_NOW)
    until(lambda: owner.cards(asking, "ticket")[0]["data"]["parked"])

    owner.post("workflows/", channel=1, name="Ask", script="result = agent(input)")
    report = {"channel": 1, "name": "월간 보고", "request": "Summarise the month"}
    owner.post("automations/", **report, repeat="month", time_zone="Asia/Seoul")
    owner.post("automations/", **report, starts="webhook")
    link = owner.post(f"tickets/{shared}/shares/")["url"].removeprefix(server.url)
    return {"undoable": undoable, "asking": asking, "link": link}


def pack(data, file):
    def without_owner(entry):
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return entry

    with closing(sqlite3.connect(data / "axit.sqlite3")) as database:
        database.execute("VACUUM")
    with tarfile.open(file, "w:gz") as archive:
        for name in ("axit.sqlite3", "channels", "secrets", "uploads"):
            archive.add(data / name, name, filter=without_owner)


def store(folder, home):
    with (
        ScriptedModel(SCRIPT, key=KEY) as model,
        Server(home, DATABASE_URL="", REDIS_URL="", HTTP_PROXY=model.url) as server,
    ):
        owner = server.start().set_up("claude", MODEL_URL, KEY)
        talk(owner, server.url)
        facts = give_work(server, owner)
        server.stop()
        server.python(FOR_KEEPS)
        server.start()
        facts["token"] = owner.http.headers["Authorization"]
        facts["answers"] = {address: read(owner, address) for address in addresses(owner)}
        server.stop()

        # An engine's saved conversation is its maker's format, which AXIT may lose at any time.
        for state in server.data.glob("channels/*/state"):
            shutil.rmtree(state)
        folder.mkdir()
        server.axit("backup", folder / "backup.tar.gz").check_returncode()
        pack(server.data, folder / "data.tar.gz")
    recorded = json.dumps(facts, ensure_ascii=False, indent=1)
    (folder / "recorded.json").write_text(recorded + "\n", encoding="utf-8")


if __name__ == "__main__":
    folder = Path(__file__).parent / version("axit")
    if folder.exists():
        sys.exit(f"{folder.name} is stored already, and is never made again.")
    with TemporaryDirectory() as home:
        store(folder, Path(home))
