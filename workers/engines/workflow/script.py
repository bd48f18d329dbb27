"""What a workflow's script can call.

A script never waits for an agent. It is suspended, and later run again from the top, when the
server answers each call that it has seen before by that call's key.
"""

import hashlib
import json
import linecache
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from workers.protocol import Answer

Json = dict[str, Any]
Ask = Callable[[str, Json], Answer]

FILE_NAME = "workflow"
TRACEBACK_FRAMES = 5


class Suspended(BaseException):
    """An agent has not ended yet. `except Exception` lets this through."""


class AgentFailed(Exception):
    def __bool__(self) -> bool:
        return False


class Refused(Exception):
    """The server would not carry out a call."""


@dataclass
class Scope:
    """The script, a step or a branch.

    Each counts its own calls. A replay skips remembered steps and gets further in some branches,
    and neither may change the key of a call elsewhere.
    """

    key: str = ""
    seen: Counter[str] = field(default_factory=Counter)
    suspended: bool = False

    def next_key(self, *call: object) -> str:
        if self.suspended:  # a bare `except`, or a `finally`, has gone on without the answer
            raise Suspended
        digest = hashlib.sha256(_canonical([self.key, *call]).encode()).hexdigest()[:32]
        self.seen[digest] += 1
        return f"{digest}-{self.seen[digest]}"


class Replay:
    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self.scope = Scope()

    def step(self, name: str, function: Callable[[], Any]) -> Any:
        key = self.scope.next_key("step", name)
        recalled = self._call("workflow_recall", key=key)
        value = recalled.get("value")
        if not recalled["found"]:
            with self._within(key) as inner:
                value = function()
            if inner.suspended:
                raise Suspended
        # The first run must see what a replay will: no tuples, and keys in one order.
        value = json.loads(_canonical(value))
        if not recalled["found"]:
            self._call("workflow_remember", key=key, value=value)
        return value

    def agent(
        self,
        prompt: str,
        *,
        schema: Json | None = None,
        write: bool = False,
        name: str | None = None,
    ) -> Any:
        arguments = {"prompt": prompt, "schema": schema, "write": write, "name": name}
        key = self.scope.next_key("agent", arguments)
        match self._call("workflow_agent", key=key, **arguments):
            case {"state": "done", "value": value}:
                return json.loads(_canonical(value))
            case {"state": "failed", "reason": reason}:
                raise AgentFailed(reason)
        self.scope.suspended = True
        raise Suspended

    def parallel(self, *branches: Any) -> list[Any]:
        if len(branches) == 1 and isinstance(branches[0], Iterable):
            branches = tuple(branches[0])
        if not all(map(callable, branches)):
            raise TypeError("parallel() takes functions, such as `lambda: agent(...)`.")
        key = self.scope.next_key("parallel")
        results = [self._try(f"{key}/{number}", each) for number, each in enumerate(branches)]
        if self.scope.suspended:
            raise Suspended
        return results

    def propose(self, type: str, payload: Json, depends_on: Iterable[str] = ()) -> Any:
        needed = [depends_on] if isinstance(depends_on, str) else list(depends_on)
        arguments = {"type": type, "payload": payload, "depends_on": needed}
        key = self.scope.next_key("propose", arguments)
        return self._call("workflow_propose", key=key, **arguments)["id"]

    def _try(self, key: str, branch: Callable[[], Any]) -> Any:
        with self._within(key):
            try:
                return branch()
            except AgentFailed as failure:
                return failure
            except Suspended:
                return None

    @contextmanager
    def _within(self, key: str) -> Iterator[Scope]:
        outer, inner = self.scope, Scope(key)
        self.scope = inner
        try:
            yield inner
        finally:
            self.scope = outer
            outer.suspended |= inner.suspended

    def _call(self, tool: str, **arguments: object) -> Any:
        answer = self._ask(tool, arguments)
        if not answer["ok"]:
            raise Refused(answer["text"])
        return json.loads(answer["text"] or "null")


def run_script(source: str, given: str, ask: Ask) -> Json:
    """Say how it ended: `suspended`, or with a `result` or an `error` and its text."""
    replay = Replay(ask)
    names: Json = {
        "__name__": "__main__",
        "input": given,
        "step": replay.step,
        "agent": replay.agent,
        "parallel": replay.parallel,
        "propose": replay.propose,
        "AgentFailed": AgentFailed,
        "Refused": Refused,
    }
    linecache.cache[FILE_NAME] = (len(source), None, source.splitlines(True), FILE_NAME)
    try:
        _execute(source, names)
        if replay.scope.suspended:
            return {"type": "suspended"}
        return {"type": "result", "text": _as_report(names.get("result"))}
    except (Exception, SystemExit) as error:
        return {"type": "error", "text": _describe(error)}


def _execute(source: str, names: Json) -> None:
    try:
        exec(compile(source, FILE_NAME, "exec"), names)
    except Suspended:
        pass
    except SystemExit as ending:
        if ending.code:
            raise


def _canonical(value: object) -> str:
    """Keys become text before they are sorted, as they would on their way through the server."""
    return json.dumps(json.loads(json.dumps(value, allow_nan=False)), sort_keys=True)


def _as_report(result: object) -> str:
    if result is None or isinstance(result, str):
        return result or ""
    return json.dumps(result, ensure_ascii=False, indent=2, default=repr)


def _describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == FILE_NAME][-TRACEBACK_FRAMES:]
    lines = traceback.format_list(own) + traceback.format_exception_only(error)
    return "".join(lines).replace(f"{__name__}.", "").strip()
