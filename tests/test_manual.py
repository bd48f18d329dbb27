"""What the manual cites exists."""

import re
from pathlib import Path

import pytest

from axit.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
PACKAGES = ("axit", "channels_app", "tickets", "workers")
VARIABLE = r"\bAXIT_[A-Z_]+[A-Z]\b"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda each: each.name)


def text_of(*files):
    return "\n".join(each.read_text(encoding="utf-8") for each in files)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", text_of(page))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


@each_page
def test_source_files_are_there(page):
    tops = "|".join([*PACKAGES, "benchmarks", "deploy", "static", "templates", "tests"])
    cited = re.findall(rf"`((?:{tops})/[\w./-]+)`", text_of(page))
    assert [each for each in cited if not (ROOT / each).exists()] == []


@each_page
def test_commands_exist(page):
    targets = re.findall(r"(?m)^([\w-]+):", text_of(ROOT / "Makefile"))
    known = {"axit": main.commands, "make": targets}
    cited = re.findall(r"(?m)(?:^|`)(axit|make) ([a-z][\w-]*)[ `]", text_of(page))
    assert [each for each in cited if each[1] not in known[each[0]]] == []


def test_the_variables_are_those_that_are_read():
    read_by_server = set(re.findall(VARIABLE, text_of(*ROOT.glob("axit/**/*.py"))))
    assert read_by_server <= set(re.findall(VARIABLE, text_of(ROOT / "docs/settings.md")))

    others = [ROOT / "Makefile", ROOT / "docker-compose.yml", *ROOT.glob("workers/**/*.py")]
    read = read_by_server | set(re.findall(VARIABLE, text_of(*others)))
    assert set(re.findall(VARIABLE, text_of(*PAGES))) <= read


def test_each_promise_names_tests_that_exist():
    cited = re.findall(r"`([\w/]+\.py)::(\w+)`", text_of(ROOT / "docs/promises.md"))
    assert cited
    for file, name in cited:
        assert f"def {name}(" in text_of(ROOT / "tests" / file), name
