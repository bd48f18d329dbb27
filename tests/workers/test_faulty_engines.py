"""Faults that the real engines will not show on demand, played by a shell script."""

import json
import shlex
from dataclasses import replace

import pytest

from tests.workers.control_plane import Record, eventually
from tests.workers.processes import processes_with, unique_sleep
from workers.engines.catalog import ENGINES
from workers.protocol import MAX_FAREWELL_BYTES, MAX_TEXT_CHARS, farewell_file


def prints(*messages):
    return "".join(f"printf '%s\\n' {shlex.quote(json.dumps(each))}\n" for each in messages)


def says(engine, text):
    if engine == "claude":
        return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
    return {"method": "item/completed", "params": {"item": {"type": "agentMessage", "text": text}}}


def opening(engine):
    if engine == "claude":
        init = {"type": "system", "subtype": "init", "session_id": "s"}
        started = '{"type": "command_lifecycle", "state": "started", "command_uuid": "\\1"}'
        takes_up = f"""printf '%s\\n' "$line" | sed -E 's/.*"uuid": ?"([^"]*)".*/{started}/'\n"""
        opens = f"read line\n{prints({'type': 'control_response'})}"
        return f"{opens}read -r line\n{takes_up}{prints(init)}"
    results = [{}, {"data": [{"skills": []}]}, {"thread": {"id": "s"}}, {"turn": {"id": "t"}}]
    first, *rest = (
        f"read line\n{prints({'id': n, 'result': r})}" for n, r in enumerate(results, 1)
    )
    return f"{first}read initialized\n{''.join(rest)}"


def result(engine, text):
    if engine == "claude":
        return prints({"type": "result", "subtype": "success", "is_error": False, "result": text})
    ended = {"method": "turn/completed", "params": {"turn": {"status": "completed"}}}
    return prints(says(engine, text), ended)


@pytest.fixture
def play(launch, monkeypatch, tmp_path):
    def play(engine, script, **changes):
        package = tmp_path / "packages" / "faulty_engine"
        package.mkdir(parents=True)
        (package / "__init__.py").touch()
        (package / "engine").write_text(f"#!/bin/sh\n{script}")
        (package / "engine").chmod(0o755)
        monkeypatch.syspath_prepend(package.parent)
        faulty = replace(ENGINES[engine], package=package.name, binary_in_package="engine")
        monkeypatch.setitem(ENGINES, engine, faulty)
        return launch(engine, **changes)

    return play


@pytest.mark.parametrize("then", ["exec {}", "{} & exit 0"], ids=["stays", "leaves-a-child"])
def test_a_result_ends_the_run_whatever_lingers(play, engine, then):
    sleep = unique_sleep()
    run = play(engine, opening(engine) + result(engine, "Done.") + then.format(sleep))
    assert run.finish() == {"kind": "outcome", "ending": "success", "text": "Done."}
    assert processes_with(sleep) == []


def test_exit_0_is_no_result_even_while_a_child_holds_the_output(play, engine):
    run = play(engine, opening(engine) + "sleep 600 & exit 0")
    assert run.finish()["ending"] == "no_result"


def test_an_empty_report_is_no_result(play, engine):
    assert play(engine, opening(engine) + result(engine, " ")).finish()["ending"] == "no_result"


def test_a_crash_is_reported_with_the_engines_last_words(play, engine):
    outcome = play(engine, "echo 'bad flag' >&2; exit 9").finish()
    assert outcome["ending"] == "engine_error"
    assert "status 9" in outcome["text"]
    assert "bad flag" in outcome["text"]


def test_an_engine_that_never_speaks(play):
    assert play("claude", "sleep 600", give_up_seconds=10).finish()["ending"] == "engine_silent"


def test_odd_lines_are_passed_over_and_a_huge_one_is_cut(play, engine):
    before, after = json.dumps(says(engine, "start @ end")).split("@")
    huge = f"printf %s '{before}'; head -c 20000000 /dev/zero | tr '\\0' x; echo '{after}'\n"
    odd = (
        prints({"type": "novel", "method": "novel"}, [1], None) + "printf 'not json \\377\\0\\n'\n"
    )
    report = result(engine, "a\0b\ud800c")
    run = play(engine, opening(engine) + odd + huge + report)

    assert run.finish()["text"] == "abc"
    text = run.record.events("message")[0]["text"]
    assert text.startswith("start xx")
    assert text.endswith("xx end")
    assert len(text) <= MAX_TEXT_CHARS


def test_korean_printed_one_byte_at_a_time(play):
    line = json.dumps({"type": "result", "result": "한글 🙂"}, ensure_ascii=False) + "\n"
    script = "".join(f"printf '\\{byte:03o}'; sleep 0.002\n" for byte in line.encode())
    assert play("claude", opening("claude") + script).finish()["text"] == "한글 🙂"


def test_unacknowledged_events_hold_the_engine_back(play, state):
    flood = f"while :; do {prints(says('claude', 'x' * 50_000))} done"
    record = Record(acknowledging=False)
    run = play("claude", opening("claude") + flood, record=record, give_up_seconds=5)
    eventually(lambda: len(record.events("message")) * 50_000 > MAX_FAREWELL_BYTES / 4)
    record.renewing = False
    assert run.finish()["ending"] == "cut_off"
    assert MAX_FAREWELL_BYTES / 4 < (state / farewell_file(1)).stat().st_size < MAX_FAREWELL_BYTES
