"""Workflow scripts: their rules in this process, and the whole way through a sandbox."""

import json

import pytest

from tests.workers.control_plane import Record
from workers.engines.workflow.script import run_script


class Server:
    """Keeps what the control plane would. An agent answers with its prompt and its number."""

    def __init__(self):
        self.agents, self.ended, self.steps, self.proposals = {}, {}, {}, {}

    def __call__(self, tool, arguments):
        key = arguments["key"]
        match tool:
            case "workflow_agent":
                self.agents[key] = arguments["prompt"]
                answer = self.ended.get(key, {"state": "pending"})
            case "workflow_recall":
                answer = {"found": key in self.steps, "value": self.steps.get(key)}
            case "workflow_remember":
                self.steps[key], answer = arguments["value"], {}
            case "workflow_propose" if arguments["type"] == "create_issue":
                self.proposals[key], answer = arguments, {"id": f"so_{key}"}
            case _:
                return {"ok": False, "text": "That type is off."}
        return {"ok": True, "text": json.dumps(answer)}

    def end_agents(self):
        for number, (key, prompt) in enumerate(self.agents.items()):
            done = {"state": "done", "value": f"{prompt}{number}"}
            self.ended[key] = {"state": "failed", "reason": "No."} if prompt == "bad" else done

    def run_to_end(self, script):
        for _ in range(10):
            if (ending := run_script(script, "", self))["type"] != "suspended":
                return ending
            self.end_agents()
        raise AssertionError("The script never ended.")


@pytest.fixture
def server():
    return Server()


@pytest.fixture
def run(launch, server):
    def run(script, given=""):
        record = Record(prompt=json.dumps({"script": script, "input": given}), tools=server)
        return launch("workflow", record=record, tools=[], writes=False)

    return run


SWEEP = """
import os
names = step("list", lambda: (print("Listing", input), sorted(os.listdir()))[1])
found = parallel(lambda name=name: agent(name) for name in {*names, "bad", "x", "y"})
issue = propose("create_issue", {"body": " ".join(filter(None, found))})
result = f"{len(found)} asked, failed: {[str(each) for each in found if not each]}"
"""


def test_a_script_is_suspended_and_replayed_in_a_new_sandbox(run, server, folder):
    (folder / "json.py").write_text("raise SystemExit('imported from the folder')")
    first = run(SWEEP, "폴더")
    assert first.finish() == {"kind": "outcome", "ending": "success", "text": ""}
    assert first.record.events("message") == [{"kind": "message", "text": "Listing 폴더"}]
    assert sorted(server.agents.values()) == ["bad", "json.py", "x", "y"]
    assert server.proposals == {}
    server.end_agents()
    (folder / "later").touch()

    for _ in range(2):
        assert run(SWEEP, "폴더").finish()["text"] == "4 asked, failed: ['No.']"
    assert (len(server.agents), len(server.proposals)) == (4, 1)


def test_an_exception_is_an_engine_error_with_its_line(run):
    outcome = run("import os\nos.system('echo {}')\nopen('new', 'w')").finish()
    assert outcome["ending"] == "engine_error"
    assert "line 3" in outcome["text"]
    assert "open('new', 'w')" in outcome["text"]
    assert outcome["text"].endswith("Read-only file system: 'new'")


def test_a_script_without_a_result_is_not_taken_for_a_suspended_one(run):
    assert run("pass").finish()["ending"] == "no_result"


@pytest.mark.parametrize(
    ("script", "result"),
    [
        ("result = [agent('a'), agent('a')]", ["a0", "a1"]),
        ("result = [step('s', lambda: agent('a')), agent('a')]", ["a0", "a1"]),
        ("result = parallel(lambda: agent('b') + agent('a'), lambda: agent('a'))", ["b0a2", "a1"]),
        ("result = parallel(lambda: parallel([lambda: agent('a')] * 2), int)", [["a0", "a1"], 0]),
        ("result = [step('s', lambda n=n: n) for n in (1, 2)]; agent('a')", [1, 2]),
        ("result = [agent(str(step('s', lambda: {'b': (1,), 2: 0})))]", ["{'2': 0, 'b': [1]}0"]),
        ("try: agent('bad')\nexcept AgentFailed as e: result = [str(e)]", ["No."]),
        ("result = [1]; raise SystemExit", [1]),
    ],
)
def test_each_call_keeps_its_own_answer_across_replays(server, script, result):
    assert json.loads(server.run_to_end(script)["text"]) == result


def test_catching_the_suspension_neither_remembers_nor_proposes(server):
    script = """
def careless():
    try: return agent('a')
    except: return 'nothing'
try: result = step('s', careless)
finally: propose('create_issue', {})
"""
    assert run_script(script, "", server) == {"type": "suspended"}
    assert server.steps == server.proposals == {}
    assert server.run_to_end(script)["text"] == "a0"


@pytest.mark.parametrize(
    ("script", "end"),
    [
        ("propose('merge', {})", "Refused: That type is off."),
        ("agent('bad')", "AgentFailed: No."),
        ("parallel(lambda: 1 / 0)", "ZeroDivisionError: division by zero"),
        ("parallel(agent('a'), 2)", "such as `lambda: agent(...)`."),
        ("step('s', set)", "set is not JSON serializable"),
        ("if", "SyntaxError: invalid syntax"),
    ],
)
def test_a_mistake_is_named(server, script, end):
    ending = server.run_to_end(script)
    assert ending["type"] == "error"
    assert "line 1" in ending["text"]
    assert ending["text"].endswith(end)
