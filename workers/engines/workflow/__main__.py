"""Runs one script, and speaks to the worker in lines of JSON."""

import io
import json
import os
import sys
from typing import Any

from workers.engines.workflow.script import Json, run_script
from workers.protocol import Answer


class Worker:
    def __init__(self) -> None:
        # The script and the programs that it starts must not read or write these pipes.
        self._input = os.fdopen(os.dup(0))
        self._output = os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, message: Json) -> None:
        print(json.dumps(message), file=self._output, flush=True)

    def receive(self) -> Any:
        return json.loads(self._input.readline())

    def call(self, tool: str, arguments: Json) -> Answer:
        self.send({"type": "call", "tool": tool, "arguments": arguments})
        answer: Answer = self.receive()
        return answer


class Log(io.StringIO):
    """Makes one message of each `print`."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker

    def write(self, text: str) -> int:
        written = super().write(text)
        if text.endswith("\n"):
            self.flush()
        return written

    def flush(self) -> None:
        if text := self.getvalue():
            self._worker.send({"type": "print", "text": text.removesuffix("\n")})
            self.seek(0)
            self.truncate()


def main() -> None:
    worker = Worker()
    worker.send({"type": "ready"})
    task = json.loads(worker.receive()["prompt"])
    log = sys.stdout = sys.stderr = Log(worker)
    ending = run_script(task["script"], task["input"], worker.call)
    log.flush()
    worker.send(ending)


main()
