import pytest
from django.template.loader import render_to_string
from django.utils import translation

from tests.tickets.cards import result, ticket

FAILURE = {"text": {"en": "The key was refused.", "ko": "키가 거부되었어요."}, "fix": "axit doctor"}
WAITING = {"state": "waiting", "waiting_for": "folder", "place": 2}


def draw(kind, card, language="en"):
    with translation.override(language):
        context = {"card": card, "message": {"html": "<p>The report</p>"}}
        return render_to_string(f"cards/{kind}.html", context)


@pytest.mark.parametrize(
    ("changes", "language", "said"),
    [
        (WAITING, "en", "Waiting for the earlier task in this channel to finish"),
        (WAITING, "ko", "이 채널의 앞선 작업이 끝나기를 기다리고 있어요"),
        (WAITING, "en", "Number 2 in line"),
        ({"waiting_for": "worker"}, "en", "free worker"),
        ({"waiting_for": "quota"}, "en", "busy"),
        ({"waiting_for": "disk"}, "en", "nearly full"),
        ({"check": {"ok": False, "line": "WARN: <slow>"}}, "en", "WARN: &lt;slow&gt;"),
        ({"check": {"ok": True, "line": "OK: fine", "past": True}}, "en", "Earlier check"),
        ({"loop": {"command": "make", "count": 5}}, "en", "failed 5 times"),
        ({"reruns": 1, "rerun_reason": "No title"}, "en", "No title"),
        ({"resumes": 2}, "en", "after 2 interruptions"),
        ({"rebuilt": True}, "en", "rebuilt from this thread"),
        ({"unconfirmed": True}, "en", "cannot confirm"),
        ({"stopping": True}, "en", "Stopping"),
    ],
)
def test_a_ticket_says_what_is_going_on_and_only_then(changes, language, said):
    assert said in draw("ticket", ticket(**changes), language)
    assert said not in draw("ticket", ticket(), language)


def test_a_result_puts_its_files_before_the_report():
    drawn = draw("result", result())
    assert drawn.index("index.html") < drawn.index("The report")


def test_a_result_that_changed_nothing_says_so_first():
    drawn = draw("result", result(no_changes=True, files=[]))
    assert drawn.index("No files were changed") < drawn.index("Workshop site")


def test_a_review_is_spoken_of_only_when_one_was_due():
    assert "review" not in draw("result", result(verdict=None)).lower()
    assert "Not reviewed" in draw("result", result(verdict="unreviewed"))
    assert "Passed review" in draw("result", result(verdict="done"))


def test_an_unknown_cost_shows_tokens_alone():
    assert "$0.42" in draw("result", result())
    assert "$0.0012" in draw("result", result(cost="0.0012"))
    drawn = draw("result", result(cost=None))
    assert "12,345 tokens" in drawn
    assert "$" not in drawn


def test_a_failure_is_told_in_the_readers_language_with_its_fix():
    drawn = draw("result", result(state="failed", failure=FAILURE), "ko")
    assert "키가 거부되었어요." in drawn
    assert "axit doctor" in drawn
    assert "refused" not in drawn
