"""The judges' rules. An answer counts only if all of it is in format, so that a verdict quoted
from a log, or wrapped in other words, is no verdict."""

import re
import unicodedata
from typing import NamedTuple

from tickets.judges.models import Judgement
from tickets.text import storable

Outcome = Judgement.Outcome

LOG_LINES_SEEN = 8
MAX_CHECKS = 3
MAX_RERUNS = 2
MAX_LINE_CHARS = 500

WORDS = {
    "en": {"ok": "OK", "warn": "WARN", "done": "DONE", "incomplete": "INCOMPLETE"},
    "ko": {"ok": "정상", "warn": "주의", "done": "완료", "incomplete": "미완"},
}


class Reading(NamedTuple):
    outcome: Outcome
    line: str = ""
    reason: str = ""


def read_check(answer: str) -> Reading:
    return _read(answer, with_reason=(Outcome.OK, Outcome.WARN))


def read_review(answer: str) -> Reading:
    return _read(answer, with_reason=(Outcome.INCOMPLETE,), alone=(Outcome.DONE,))


def should_rerun(reason: str, last_reason: str, reruns: int) -> bool:
    """The same reason twice running means that another try would not help."""
    return reruns < MAX_RERUNS and _plain(reason) != _plain(last_reason)


def _read(
    answer: str, with_reason: tuple[Outcome, ...], alone: tuple[Outcome, ...] = ()
) -> Reading:
    line = unicodedata.normalize("NFC", answer).strip()
    found = re.fullmatch(r"(\w+)(?::\s*(\S.*))?", line)
    if found and len(line.splitlines()) == 1:
        word, reason = found.groups("")
        for outcome in with_reason if reason else alone:
            if any(word == words[outcome] for words in WORDS.values()):
                cut = (storable(text, MAX_LINE_CHARS) for text in (line, reason))
                return Reading(outcome, *cut)
    return Reading(Outcome.DISCARDED)


def _plain(reason: str) -> list[str]:
    return reason.casefold().rstrip(". ").split()
