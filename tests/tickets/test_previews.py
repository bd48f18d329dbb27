import os
import subprocess
import sys
from datetime import date, datetime
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from channels_app.attachments.actions import store_attachment
from channels_app.messages.actions import post_message
from tests.tickets import samples
from tests.tickets.folder import content
from tickets.folders.places import Places
from tickets.previews import making
from tickets.previews.assets import assets_of
from tickets.previews.converter import slides, tables, workbooks
from tickets.previews.decoding import read_text
from tickets.previews.sources import Live


@pytest.fixture
def put(work_channel):
    def put(path, content):
        place = Places(work_channel.id).folder / path
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(content.encode() if isinstance(content, str) else content)
        return f"/channels/{work_channel.id}/at/now/view/{path}"

    return put


@pytest.fixture
def reader(client, owner):
    client.force_login(owner.user)
    return client


def cells(preview):
    return [[cell.text for cell in row.cells] for row in preview.sheets[0].rows]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('이름,금액\r\n똠방각하,"1,200"\r\n', "cp949"),
        ('이름,금액\n똠방각하,"1,200"', "utf-8-sig"),
        ("이름\t금액\r\n똠방각하\t1,200\r\n", "utf-16"),
        ("이름;금액\r똠방각하;1,200\r", "utf-8"),
        ("sep=|\n이름|금액\n\n||\n똠방각하|1,200\n", "utf-8"),
    ],
)
def test_a_csv_is_read_however_a_spreadsheet_saved_it(text, encoding):
    preview = tables.convert(BytesIO(text.encode(encoding)), "a.csv")
    assert cells(preview) == [["이름", "금액"], ["똠방각하", "1,200"]]


@pytest.mark.parametrize(("encoding", "shown"), [("cp949", "-₩1,200"), ("utf-8", "-\\1,200")])
def test_korean_excels_won_sign_is_no_backslash(encoding, shown):
    preview = tables.convert(BytesIO('금액,곳\n"-\\1,200",C:\\1\n'.encode(encoding)), "a.csv")
    assert cells(preview)[1] == [shown, "C:\\1"]


def test_a_csv_with_a_stray_quote_is_shown_as_text():
    assert tables.convert(BytesIO(b'a,b\n1,"2\n3,4\n'), "a.csv").form == "code"


def test_a_long_table_says_that_it_goes_on():
    preview = tables.convert(BytesIO(b"a,b\n" * 501), "a.csv")
    assert (len(cells(preview)), preview.cut) == (500, True)


@pytest.mark.parametrize("limit", [10, 11, 12])
def test_the_beginning_of_a_text_never_ends_in_half_a_letter(limit):
    assert read_text(BytesIO("가나\n다라마바".encode()), limit) == ("가나", "", True)


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ((0.155, "0%"), "16%"),
        ((1234567, '#,##0"원"'), "1,234,567원"),
        ((-1234.5, "[$₩-412]#,##0.00_);[Red]\\-#,##0.00"), "-₩1,234.50"),
        ((2841, "00000"), "02841"),
        ((1234567, "#,##0,"), "1234567"),
        (0.1 + 0.2, "0.3"),
        (0, "0"),
        (False, "FALSE"),
        (datetime.fromisoformat("2026-03-02"), "2026-03-02"),
        ("=SUM(B1:B9)", "=SUM(B1:B9)"),
    ],
)
def test_a_workbooks_cell_reads_as_it_does_in_excel(cell, shown):
    assert cells(workbooks.convert(BytesIO(samples.xlsx([cell])), "")) == [[shown]]


@pytest.mark.parametrize(("stored", "shown"), [(b"3", "3"), (b"0", "=1+2")])
def test_a_formulas_value_is_shown_unless_it_is_a_placeholder(stored, shown):
    value = b"<v>%s</v>" % stored
    book = samples.rewritten(samples.xlsx(["=1+2"]), (b"<v></v>", value), (b"<v />", value))
    assert cells(workbooks.convert(BytesIO(book), "")) == [[shown]]


def test_a_workbook_that_understates_its_size_is_read_whole():
    book = samples.rewritten(samples.xlsx([1, 2], [3, 4]), (b'ref="A1:B2"', b'ref="A1:A1"'))
    assert cells(workbooks.convert(BytesIO(book), "")) == [["1", "2"], ["3", "4"]]


EXPORTED_PAGE = """<html><head><style>td { color: red }</style></head><table>
<tr><th rowspan=2>지점<th colspan="2">매출<tr><th>7월<th>8월
<tr><td> 강남&nbsp;<td>\\1,200<td>2026-08-01</table>"""
EXPORTED_XML = """<?xml version="1.0"?><Workbook xmlns:ss="urn:x"><Worksheet ss:Name="a"><Table>
<Row><Cell ss:MergeDown="1"><Data>지점</Data></Cell>
<Cell ss:MergeAcross="1"><Data>매출</Data></Cell></Row>
<Row><Cell ss:Index="2"><Data>7월</Data></Cell><Cell><Data><![CDATA[8월]]></Data></Cell></Row>
<Row><Cell><Data>강남</Data></Cell><Cell><Data>₩1,200</Data></Cell>
<Cell><Data>2026-08-01</Data></Cell></Row>
</Table><WorksheetOptions><Zoom>85</Zoom></WorksheetOptions></Worksheet></Workbook>"""
MERGED = samples.xlsx(
    ["지점", "매출"],
    [None, "7월", "8월"],
    ["강남", (1200, '"₩"#,##0'), date(2026, 8, 1)],
    merged=["A1:A2", "B1:C1"],
)


@pytest.mark.parametrize(
    "export",
    [samples.XLS, MERGED, EXPORTED_PAGE.encode("cp949"), EXPORTED_XML.encode()],
    ids=["xls", "xlsx", "page", "xml"],
)
def test_whatever_is_exported_as_xls_is_shown_with_its_merged_headers(put, work_channel, export):
    put("매출.xls", export)
    preview = making.preview_of(Live(work_channel.id), "매출.xls")
    assert cells(preview) == [
        ["지점", "매출", ""],
        ["", "7월", "8월"],
        ["강남", "₩1,200", "2026-08-01"],
    ]
    assert [[cell.span for cell in row.cells] for row in preview.sheets[0].rows[:2]] == [
        [(1, 2), (2, 1), None],
        [None, (1, 1), (1, 1)],
    ]


def test_text_with_tabs_that_is_named_xls_is_a_table():
    export = BytesIO("지점\t매출\r\n강남\t1,200\r\n".encode("cp949"))
    assert cells(workbooks.convert(export, "a.xls")) == [["지점", "매출"], ["강남", "1,200"]]


def test_a_deck_gives_its_words_figures_and_notes_in_order(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # where its pictures go
    preview = slides.convert(BytesIO(samples.pptx("시장", "출처")), "")
    assert preview.text == "[1]\n시장\n출처\n | 카페 | 편의점\n2026 | 70% | 30%\n천천히\n"


def test_a_converter_can_reach_nothing_of_the_servers(tmp_path):
    (tmp_path / "draft").mkdir()
    (tmp_path / "key").write_text("secret")
    program = """
import os, socket, subprocess, sys, py_landlock
from tickets.previews.converter.confinement import confine
confine()
try: print(py_landlock.get_abi_version())
except py_landlock.LandlockError: print(0)
for attempt in sys.argv[1:]:
    try: eval(attempt)
    except PermissionError: continue
    print(attempt)
"""
    allowed = "open('0.webp', 'w')"
    attempts = [
        *("open('../key')", "open('../key', 'w')", "os.symlink('../key', '1.webp')"),
        *("subprocess.run(['/bin/true'])", "socket.socket().bind(('127.0.0.1', 0))", allowed),
    ]
    version, *through = subprocess.check_output(
        [sys.executable, "-c", program, *attempts],
        cwd=tmp_path / "draft",
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        text=True,
    ).splitlines()
    if int(version) < 4:
        pytest.skip("This kernel's Landlock is missing, or older than Linux 6.7's.")
    assert through == [allowed]


@pytest.mark.parametrize(
    ("path", "file", "shown"),
    [
        ("a.csv", "품목,<i>\n".encode("cp949"), ["품목", "&lt;i&gt;", "CP949"]),
        ("a.xlsx", samples.xlsx(["=A2"]), ["매출", '"formula">=A2']),
        ("a.docx", samples.docx("회의록 &lt;i&gt;"), ["<p>회의록 &lt;i&gt;</p>"]),
        ("a.pdf", samples.pdf("Minutes", "javascript:1"), ["picture/0/a.pdf"]),
        ("b.pdf", samples.pdf("Minutes"), ['href="https://example.com/"', '<rect x="121" y="125"']),
        (
            "a.pptx",
            samples.pptx("시장 <i>", "<i>"),
            [
                "<h2>시장 &lt;i&gt;</h2>",
                'href="https://example.com/"',
                "picture/0/a.pptx",
                "천천히",
            ],
        ),
        ("a.md", "A[^x]\n\n[^x]: https://example.com", ["A<sup>[1]</sup>", "<li><p><a href"]),
        ("a.py", "def f(): '<i>'", ['<span class="k">def</span>', "&lt;i&gt;"]),
        ("a.svg", "<svg><i></svg>", ["picture/0/a.svg"]),
        ("a.bin", b"\0<i>", ["opens in another program"]),
        ("fake.xlsx", "<i>", ["cannot be shown"]),
        (
            "d/a.md",
            "# 제목 <i>\n![](../chart.png) ![far](https://example.com/x.png) [x](javascript:1)",
            ["<h1>제목 &lt;i&gt;</h1>", "/picture/0/chart.png", '<img alt="far">'],
        ),
    ],
    ids=lambda each: each if isinstance(each, str) and "." in each[-5:] else "",
)
def test_each_kind_is_previewed_and_its_text_stays_text(reader, put, path, file, shown):
    page = reader.get(put(path, file)).text
    assert [each for each in shown if each not in page] == []
    assert "<i>" not in page
    assert 'href="javascript' not in page


def test_a_phones_picture_under_another_name_is_shown_and_kept_as_it_is(reader, put):
    url = put("photo.png", samples.HEIC)
    drawn = Image.open(BytesIO(content(reader.get(url.replace("view", "picture/0")))))
    assert (drawn.format, drawn.size) == ("WEBP", (96, 64))
    assert drawn.getpixel((5, 5))[:3] == pytest.approx((200, 30, 30), abs=12)
    assert content(reader.get(url.replace("view", "download"))) == samples.HEIC


def test_an_attachment_is_previewed_only_in_its_own_channel(
    reader, owner, talk_channel, work_channel
):
    sent = store_attachment(owner, talk_channel, "a.svg", BytesIO(b"<svg/>"))
    version = f"at/m{post_message(owner, talk_channel, '', attachments=[sent]).id}"
    answers = [
        reader.get(f"/channels/{each.id}/{version}/picture/0/a.svg")
        for each in (talk_channel, work_channel)
    ]
    assert [answer.status_code for answer in answers] == [200, 404]
    assert answers[0]["Content-Security-Policy"].startswith("sandbox;")


def test_a_small_file_that_unpacks_to_gigabytes_is_not_shown(put, work_channel):
    header = b"BM" + bytes(8) + (54).to_bytes(4, "little") + (40).to_bytes(4, "little")
    side = (60_000).to_bytes(4, "little")
    put("huge.bmp", header + side + side + b"\1\0\x18\0" + bytes(24))
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    put("huge.docx", samples.docx("&e10;", doctype=f'<!DOCTYPE d [<!ENTITY e0 "x">{entities}]>'))
    for path in ("huge.bmp", "huge.docx"):
        assert making.preview_of(Live(work_channel.id), path).form in ("damaged", "too_heavy")


def test_a_file_is_converted_once_and_old_previews_make_room(put, work_channel, monkeypatch):
    source, converted = Live(work_channel.id), []
    convert = making._convert
    monkeypatch.setattr(making, "_convert", lambda *given: converted.append(convert(*given)))
    monkeypatch.setattr(making, "MAX_KEPT_BYTES", 0)
    put("a.txt", "one")
    assert [making.preview_of(source, "a.txt").text for _ in range(2)] == ["one", "one"]
    put("a.txt", "other")
    assert making.preview_of(source, "a.txt").text == "other"
    assert len(converted) == 2
    assert len(list(making._place(source, "a.txt").parent.iterdir())) == 1


def test_a_page_may_load_what_it_names_and_nothing_else(put, work_channel):
    put(
        "site/index.html",
        """<link href="../common/a.css?v=2"><script src=/app.js></script>
        <img src="%EC%B5%9C%EC%A2%85%20(2)%20%231%2050%25.png"> '../pay.csv' "../.env.js" "../" """,
    )
    put("common/a.css", "@font-face { src: url(fonts/b.woff2) }")
    put("site/app.js", "fetch('data/c.json'); fetch('plan.docx'); show(`photos/${n}.jpg`)")
    allowed = [
        *("common/a.css", "common/fonts/b.woff2", "site/app.js", "site/data/c.json"),
        *("site/photos/1.jpg", "site/최종 (2) #1 50%.png"),
    ]
    others = [
        *("pay.csv", ".env.js", "scan.png", "site/other.html", "site/scan.png"),
        *("site/plan.docx", "site/photos/list.csv"),
    ]
    assets = assets_of(Live(work_channel.id), "site/index.html")
    assert list(filter(assets.allow, allowed + others)) == allowed
