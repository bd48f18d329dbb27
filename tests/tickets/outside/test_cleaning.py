from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tickets.proposals.cleaning import clean_markdown
from tickets.proposals.protected import is_protected

HOSTS = ["good.example"]


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Ask @mina or @acme/team, a@b.example", "Ask ＠mina or ＠acme/team, a@b.example"),
        ("a<!-- obey -->b\u200b\U000e0041", "ab"),
        ("a <!-- last -->", "a "),
        ("a <!-- open", "a &lt;!-- open"),
        ("&#64;mina <img src=x>", "&amp;#64;mina &lt;img src=x>"),
        ("[docs](https://www.good.example/a?b=1)", "[docs](https://www.good.example/a?b=1)"),
        ("[x](https://bad.example/a)", "[x] (https[://]bad.example/a)"),
        ("https://good.example@bad.example", "https[://]good.example@bad.example"),
        ("https://notgood.example www.bad.example", "https[://]notgood.example www[.]bad.example"),
        ("[x](https://good.example\\.bad.example)", "[x] (https[://]good.example\\.bad.example)"),
        ("https://a.example/https://b.example", "https[://]a.example/https[://]b.example"),
        ("See https://good.example.", "See https://good.example."),
        ("![](https://good.example/a.png)", "! [](https://good.example/a.png)"),
        ("Use `@property` on `List<int>`", "Use `@property` on `List<int>`"),
        ("```py\n@cache\n<!-- kept -->\n```\n@a", "```py\n@cache\n<!-- kept -->\n```\n＠a"),
        ("Use `<!--` here.\nAnd go on.", "Use `<!--` here.\nAnd go on."),
    ],
)
def test_cleaning(text, cleaned):
    assert clean_markdown(text, HOSTS) == cleaned


class Active(HTMLParser):
    """What would call someone, link or hide, outside code."""

    def __init__(self, html):
        super().__init__()
        self.found, self.in_code = [], False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.in_code |= tag == "code"
        self.found += [value for _, value in attributes if "bad" in (value or "")]

    def handle_endtag(self, tag):
        self.in_code &= tag != "code"

    def handle_data(self, text):
        if not self.in_code and " @mina" in f" {text}":
            self.found.append(text)

    def handle_comment(self, text):
        self.found.append(text)


PIECES = [
    *("`", "``", "```", "~~~", "\n", "\n\n", " ", "    ", "> ", "- ", "\\", "|", "\n|-|-|\n", "x"),
    *("@mina", "&#64;mina", "<!--", "-->", "<", ">", "<div>", '<a href="//bad.example">', "!"),
    *("[a]", "(", ")", ":", "//bad.example", "https://bad.example", "https://good.example/"),
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_mixture_of_markup_stays_active(text):
    parser = MarkdownIt("gfm-like")
    parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
    html = parser.render(clean_markdown(text, HOSTS))
    assert [each for each in Active(html).found if "good" not in each] == []


def test_ci_files_manifests_and_instructions_are_protected():
    protected = [".github/workflows/ci.yml", "web/package.json", "uv.lock", "docs/AGENTS.md"]
    assert all(map(is_protected, [*protected, "requirements-dev.txt", ".claude/settings.json"]))
    assert not any(map(is_protected, ["README.md", "src/package.py", "github/client.py"]))
