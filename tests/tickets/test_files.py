"""Browsing, changes and sharing, through the pages and REST."""

import re
import unicodedata
from io import BytesIO
from urllib.parse import quote, urlsplit
from zipfile import ZipFile

import pytest
from django.db.models.functions import Now
from django.test import Client

from channels_app.accounts.models import Member
from channels_app.attachments.actions import store_attachment
from channels_app.messages.changes import delete_message
from channels_app.rooms.models import ChannelMember
from tests.tickets import samples
from tests.tickets.folder import content
from tickets.folders.places import Places
from tickets.sharing.actions import paths_to_share, share_result
from tickets.sharing.models import Share
from tickets.steering.settings import change_workspace_policy

ODD = "최종 (2) #1 50%.png"
SITE = """echo '<img src="logo.png">' > index.html; echo KEY=1 > .env"""


@pytest.fixture
def me(client, owner):
    client.force_login(owner.user)
    return client


def frame_in(answer):
    return re.search('<iframe[^>]* src="([^"]*)"', answer.text)[1]


def test_a_name_is_found_and_opened_in_either_spelling(files, me):
    decomposed = unicodedata.normalize("NFD", f"사진/{ODD}")
    files.task(f"mkdir '{decomposed.partition('/')[0]}'; echo 1 > '{decomposed}'")
    api = f"/api/v1/channels/{files.id}"
    for path in (decomposed, f"사진/{ODD}"):
        folder, name = path.split("/")
        assert content(me.get(f"{api}/files/{quote(path)}")) == b"1\n"
        for asked in ({"q": name[:6]}, {"folder": folder}):
            assert [e["path"] for e in me.get(f"{api}/files/", asked).json()["results"]] == [
                decomposed
            ]
        assert len(me.get(f"{api}/revisions/", {"path": folder}).json()["results"]) == 1
        assert ODD in me.get(f"/channels/{files.id}/files/{quote(folder)}/").text
    archive = ZipFile(BytesIO(content(me.get(f"{api}/zip/"))))
    assert archive.namelist() == [f"사진/{ODD}"]


def test_every_link_in_a_listing_opens_whatever_the_names(files, me):
    files.task(r"""for n in 'a?b' 'a%20b' 'a\b' "$(printf 'a\nb')" "$(printf '\260\241')"; do
        mkdir "$n"; echo 1 > "$n/$n.zip"; done""")
    opens = re.compile('class="file-name" href="([^"]*)"')
    folders = opens.findall(me.get(f"/channels/{files.id}/files/").text)
    assert len(folders) == 5
    for folder in folders:
        [file] = opens.findall(me.get(folder).text)
        assert me.get(file).status_code == 200


def test_a_zip_holds_one_folder_and_follows_no_link(files, me):
    files.task("mkdir -p d/e; echo 1 > d/e/a; echo 2 > dd; ln -s ../.. d/up; mkfifo d/pipe")
    archive = ZipFile(BytesIO(content(me.get(f"/channels/{files.id}/at/now/zip/d"))))
    assert {name: archive.read(name) for name in archive.namelist()} == {"e/a": b"1\n"}
    for path in ("d/up", "..", "dd"):
        assert me.get(f"/api/v1/channels/{files.id}/files/", {"folder": path}).status_code == 404


def test_changes_read_as_lines_also_in_a_document(files, me):
    files.upload("a.txt", "가\r\n나\r\n".encode("cp949"))
    files.upload("b.docx", samples.docx("Same", "March"))
    files.upload("old", b"moved")

    def work():
        (files.path / "a.txt").write_bytes("가\r\n다\r\n".encode("cp949"))
        (files.path / "b.docx").write_bytes(samples.docx("Same", "April"))
        files.shell("mv old new")

    ticket = files.task(work)

    a, b, moved = me.get(f"/api/v1/tickets/{ticket.id}/changes/").json()["results"]
    assert (moved["path"], moved["renamed_from"]) == ("new", "old")
    for change, lines in [(a, [" 1가", "-2나", "+2다"]), (b, [" 1Same", "-2March", "+2April"])]:
        diff = me.get(f"/api/v1/changes/{change['first']}/{change['last']}/").json()
        assert ["{sign}{number}{text}".format(**line) for line in diff["lines"]] == lines


def test_the_result_puts_the_deliverable_first(files):
    ticket = files.task("touch a.py b.csv c.xlsx d.xlsx", "The totals are in d.xlsx.")
    card = ticket.round.result.data
    assert [file["path"] for file in card["files"]] == ["d.xlsx", "c.xlsx", "b.csv", "a.py"]
    assert card["preview"]["path"] == "d.xlsx"


def test_a_pages_address_ends_with_its_viewers_access(files, client, teammate):
    files.task(SITE)
    client.force_login(teammate.user)
    url = frame_in(client.get(f"/channels/{files.id}/at/now/view/index.html"))
    assert "https:" not in Client().get(url)["Content-Security-Policy"]
    assert Client().get(url, headers={"Sec-Fetch-Dest": "document"}).status_code == 404
    online = frame_in(client.post(f"/channels/{files.id}/at/now/view/index.html"))
    assert "https:" in Client().get(online)["Content-Security-Policy"]

    Member.objects.filter(id=teammate.id).update(role="guest")

    assert Client().get(url).status_code == 404


@pytest.fixture
def shared(files, me):
    files.upload("logo.png", b"logo")
    files.upload("salaries.csv", b"secret")
    ticket = files.task(SITE, "The site is ready.")
    made = me.post(f"/api/v1/tickets/{ticket.id}/shares/", {"days": 1}).json()
    return urlsplit(made["url"]).path


def test_a_share_gives_one_result_as_it_was_and_nothing_else(files, shared, settings):
    settings.HISTORY_BYTES = 1
    for later in (b"one", b"two", b"three"):
        files.upload("logo.png", later)
    visitor = Client()

    page = visitor.get(shared)

    assert "The site is ready." in page.text
    assets = frame_in(page).removesuffix("index.html")
    assert content(visitor.get(f"{assets}logo.png")) == b"logo"
    archive = ZipFile(BytesIO(content(visitor.get(f"{shared}zip/"))))
    assert archive.namelist() == ["index.html", "logo.png"]
    for place in (assets, *(f"{shared}{way}/" for way in ("view", "download", "picture/0"))):
        assert {visitor.get(place + name).status_code for name in ("salaries.csv", ".env")} == {404}


@pytest.mark.parametrize("ending", ["revoked", "expired", "switched off"])
def test_a_share_ends(shared, me, owner, ending):
    addresses = [shared, f"{shared}download/index.html", frame_in(Client().get(shared))]
    if ending == "revoked":
        assert me.delete(f"/api/v1/shares/{Share.objects.get().id}/").status_code == 204
    elif ending == "expired":
        Share.objects.update(expires_at=Now())
    else:
        change_workspace_policy(owner, sharing=False)
        again = f"/api/v1/tickets/{Share.objects.get().round.ticket_id}/shares/"
        assert me.post(again).status_code == 403
    assert {Client().get(each).status_code for each in addresses} == {404}
    assert "This link no longer works" in Client().get(shared).text


def test_a_link_keeps_its_result_and_its_choice_of_files_until_it_is_updated(files, me):
    ticket = files.task("echo '<link href=a.css>' > index.html; echo 1 > a.css; echo 1 > cost.csv")
    first = f"/results/{ticket.round.id}/share/"
    assert re.findall("checked> (\\S+)</label></li>", me.get(first).text)[1] == "cost.csv"
    me.post(first, {"days": 7, "listed": 3, "file": [0, 2]})
    share = Share.objects.get()

    def given():
        archive = ZipFile(BytesIO(content(Client().get(f"/shared/{share.key}/zip/"))))
        return [(name, archive.read(name)[:1]) for name in archive.namelist()]

    round = files.revise(ticket, "echo 2 > a.css").round

    assert round.result.data["preview"]["path"] == "index.html"
    assert given() == [("index.html", b"<"), ("a.css", b"1")]
    assert "There is a newer result" in me.get(first).text
    dialog = me.get(f"/results/{round.id}/share/").text
    assert "shows an earlier result" in dialog
    assert re.findall("checked> (\\S+)</label></li>", dialog) == ["index.html", "a.css"]
    me.post(f"/results/{round.id}/share/?update={share.id}", {"listed": 3, "file": [0, 2]})
    assert given() == [("index.html", b"<"), ("a.css", b"2")]


def test_leaving_a_page_out_of_a_link_adds_nothing_to_it(files):
    files.upload("customers.csv", b"private")
    ticket = files.task("touch $(seq -f %g.html 5); echo '<a href=customers.csv>' > 6.html")
    listed = paths_to_share(ticket.round)
    assert listed[-1] == "6.html"
    assert paths_to_share(ticket.round, without=listed[:1]) == listed[1:]


def test_a_revisions_link_holds_no_file_that_someone_else_has_replaced(files):
    ticket = files.task("echo dummy > prices.csv; echo 1 > notes.md; echo 1 > a.css")
    files.upload("prices.csv", b"real")
    round = files.revise(ticket, "echo 2 > a.css").round
    assert sorted(paths_to_share(round)) == ["a.css", "notes.md"]


def test_a_link_made_over_rest_leaves_out_what_an_earlier_one_does(files, me, owner):
    ticket = files.task("echo 1 > report.md; echo 1 > cost.csv")
    share_result(owner, ticket.round.id, without=["cost.csv"])
    assert me.post(f"/api/v1/tickets/{ticket.id}/shares/").status_code == 201
    assert [each.paths for each in Share.objects.all()] == [["report.md"]] * 2


def test_a_link_is_never_updated_to_another_tasks_result(files, shared, me):
    other, share = files.task("echo 1 > other"), Share.objects.get()
    assert me.post(f"/results/{other.round.id}/share/?update={share.id}").status_code == 404


def test_a_deleted_attachment_leaves_the_agents_inbox(
    stage, owner, django_capture_on_commit_callbacks
):
    sent = [store_attachment(owner, stage.channel, name, BytesIO(b"1")) for name in ("a", "b")]
    ticket = stage.plan(stage.post(attachments=sent[:1]))
    reply = stage.reply(ticket, "And this", attachments=sent[1:])
    stage.start(ticket)
    inbox = Places(stage.channel.id).inbox(ticket.id)
    assert len(list(inbox.glob("*/*"))) == 2

    with django_capture_on_commit_callbacks(execute=True):
        delete_message(owner, reply)

    assert [each.name for each in inbox.glob("*/*")] == ["a"]


def test_a_guest_can_neither_make_nor_revoke_a_share(shared, api, guest, work_channel):
    ChannelMember.objects.create(channel=work_channel, member=guest)
    share = Share.objects.get()
    assert api(guest).post(f"/api/v1/tickets/{share.round.ticket_id}/shares/").status_code == 403
    assert api(guest).delete(f"/api/v1/shares/{share.id}/").status_code == 403
