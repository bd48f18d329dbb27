import base64
import json
import os
import unicodedata
from urllib.parse import quote

from tests.models import calls, work
from tests.needs import program
from tests.server import Server, until
from tests.tickets import samples
from workers.protocol import FOLDER
from workers.scripted.script import Call, Shell

NAME = "최종 (2) #1 50%.txt"


def put(product, channel, path, content):
    return product.owner.call("PUT", f"channels/{channel}/files/{quote(path)}", data=content)


def test_an_upload_is_edited_undone_downloaded_and_deleted_with_no_special_rights(
    own_product, monkeypatch
):
    if os.getuid() == 0:  # without these, root is bound by a file's mode as any owner is
        powers = "--bounding-set=-dac_override,-dac_read_search,-fowner,-chown"
        monkeypatch.setattr(Server, "prefix", [program("setpriv"), powers, "--inh-caps=-all"])
    product = own_product()
    owner, channel = product.owner, product.owner.channel()
    assert put(product, channel, unicodedata.normalize("NFD", NAME), b"0\n").status_code == 201
    assert put(product, channel, unicodedata.normalize("NFD", NAME), b"1\n").status_code == 200
    closed = "mkdir -p own/node_modules/x; echo s > own/key; chmod 0 own/*/x own/* own"
    product.script(executor=work(Shell(f"echo 2 >> '{NAME}'; chmod 200 '{NAME}'; {closed}")))

    ticket = owner.ended(owner.ask(channel, "Edit it"))["id"]

    assert [owner.file(channel, quote(each)) for each in (NAME, "own/key")] == ["1\n2\n", "s\n"]
    assert owner.post(f"tickets/{ticket}/undo/")["state"] == "applied"
    assert [owner.file(channel, quote(each)) for each in (NAME, "own/key")] == ["1\n", None]
    owner.post(f"tickets/{ticket}/redo/")
    for path in (NAME, "own"):
        assert owner.call("DELETE", f"channels/{channel}/files/{quote(path)}").status_code == 200
    folder = product.server.folder(channel)
    assert list(folder.iterdir()) == []
    until(lambda: not list((folder.parent / "edits").iterdir()))


def test_an_upload_reaches_the_running_agent_and_then_the_folder(each_engine):
    owner, channel = each_engine.owner, each_engine.owner.channel()
    wait = "touch begun; until cat /inbox/uploads/*/late.txt > seen; do sleep 0.1; done"
    each_engine.script(executor=work(Shell(f"{wait}; ! test -e late.txt")))
    ticket = owner.ask(channel, "Wait for it")
    until(lambda: owner.file(channel, "begun") is not None)

    assert put(each_engine, channel, "late.txt", b"news").status_code == 202

    assert owner.ended(ticket)["state"] == "done"
    assert until(lambda: owner.file(channel, "late.txt")) == owner.file(channel, "seen") == "news"


def test_a_picture_that_is_not_what_its_name_says_never_reaches_the_model(each_engine):
    """The model's API refuses one, and would again on every later turn of the conversation."""
    owner, channel = each_engine.owner, each_engine.owner.channel()
    put(each_engine, channel, "photo.png", samples.HEIC)
    put(each_engine, channel, "real.png", samples.png())

    def executor(request):
        tool, argument = (
            ("Read", "file_path") if request.api == "anthropic" else ("view_image", "path")
        )
        return work(
            *(Call(tool, {argument: f"{FOLDER}/{name}.png"}) for name in ("real", "photo"))
        )(request)

    each_engine.script(executor=executor)

    assert owner.ended(owner.ask(channel, "Look at it"))["state"] == "done"
    sent = json.dumps(calls(each_engine.model, "executor")[-1].body)
    assert "base64" in sent
    assert base64.b64encode(samples.HEIC[:30]).decode() not in sent
