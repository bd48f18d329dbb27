from html import escape

import pytest

from channels_app.messages.markdown import render


@pytest.mark.parametrize(
    "text",
    [
        "@AXIT가 정리해줘",
        "@axit please",
        "thanks, @Axit.",
        "**@AXIT** do it",
        "- (@AXIT)",
        "> someone said this\n@AXIT is it true?",
    ],
)
def test_the_agent_is_mentioned_in_running_text(text):
    rendered = render(text)
    assert rendered.mentions_agent
    assert '<span class="mention">@' in rendered.html


@pytest.mark.parametrize(
    "text",
    [
        "```\n@AXIT\n```",
        "`@AXIT`",
        "> @AXIT do it",
        "> - @AXIT do it",
        "team@AXIT.com",
        "홍길동@axit.kr",
        "@AXITbot",
        "https://example.com/@AXIT",
        "[@AXIT](https://example.com)",
        "AXIT",
    ],
)
def test_code_quotes_addresses_and_longer_names_mention_nobody(text):
    assert not render(text).mentions_agent


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**배포(prod)**는", "<strong>배포(prod)</strong>는"),
        ('이건**"중요"**해요', "이건<strong>&quot;중요&quot;</strong>해요"),
        ("**하나**와 **둘**을", "<strong>하나</strong>와 <strong>둘</strong>을"),
        ("가 * 나 * 다", "가 * 나 * 다"),
        ("one\ntwo", "one<br />\ntwo"),
        ("README.md", "<p>README.md</p>"),
        ("<script>alert(1)</script>", "&lt;script&gt;"),
        ("```python\nimport os\n```", '<span class="kn">import</span>'),
        ("```nonsense\n<b>\n```", "&lt;b&gt;"),
        ("|a|\n|-:|\n|1|", '<td class="align-right">1</td>'),
        ("[report](/workspace/report.md)", "<a>report</a>"),
        ("https://example.com/%00", ">https://example.com/%00</a>"),
    ],
)
def test_text_is_drawn_as_its_author_meant(text, expected):
    assert expected in render(text).html


@pytest.mark.parametrize(
    ("text", "address", "rest"),
    [
        ("https://example.com에서", "https://example.com", "에서"),
        ("https://example.com/a?b=1을 보세요", "https://example.com/a?b=1", "을 보세요"),
        ("**https://example.com**에서는", "https://example.com", "</strong>에서는"),
        ("https://example.com/서울", "https://example.com/%EC%84%9C%EC%9A%B8", "</p>"),
    ],
)
def test_a_link_ends_before_a_korean_particle(text, address, rest):
    html = render(text).html
    assert f'href="{address}"' in html
    assert f"</a>{rest}" in html


def test_an_image_becomes_a_link_so_that_nothing_is_fetched():
    html = render("![chart](https://example.com/?secret=1)").html
    assert "<img" not in html
    assert 'href="https://example.com/?secret=1"' in html


@pytest.mark.parametrize("address", ["javascript:alert(1)", "data:image/png;base64,AA", "//a.test"])
def test_only_web_and_mail_addresses_are_links(address):
    assert "href" not in render(f"[x]({address}) ![y]({address})").html


@pytest.mark.parametrize(
    ("text", "mentioned"),
    [
        ("@김민수님", {1}),
        ("@김민수진이 왔어요", {2}),
        ("@Min Su, @min.", {3, 4}),
        ("@minsu a@min @min.su > @", set()),
    ],
)
def test_the_longest_handle_is_the_one_mentioned(text, mentioned):
    assert render(text, {"김민수": 1, "김민수진": 2, "min su": 3, "min": 4}).mentioned == mentioned


@pytest.mark.parametrize(
    "piece",
    [
        "![",
        "://",
        "http://",
        "- <b>\n",
        "|" * 300 + "\n" + "|-" * 299 + "|\n" + "a\n" * 300,
        "[a]: http://" + "b" * 5000 + "\n\n" + "[a] " * 20_000,
    ],
    ids=["brackets", "schemes", "links", "items", "cells", "references"],
)
def test_text_that_would_take_long_is_shown_as_typed_and_still_calls_the_agent(piece):
    pasted = (piece * (99_000 // len(piece) + 1))[:99_000]
    rendered = render(f"@AXIT read this\n\n{pasted}")
    assert rendered.mentions_agent
    assert rendered.html.endswith(f'<p class="as-typed">\n{escape(pasted)}</p>\n')


def test_a_report_of_the_greatest_length_is_still_formatted():
    part = (
        "## 보고\n\n**매출**은 [표](https://example.com)와 같아요. "
        + "설명 " * 30
        + "\n\n- 항목\n\n"
    )
    count = 100_000 // len(part)
    assert render(part * count).html.count("<h2>") == count
