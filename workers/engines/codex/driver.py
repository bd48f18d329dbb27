"""Drives `codex app-server` through JSON-RPC."""

import shlex
from contextlib import suppress

from workers.engines import notes
from workers.engines.agent import SHELL, WEB_SEARCH, Agent, Message
from workers.engines.base import METHOD_NOT_FOUND, Listener, describe
from workers.engines.process import EngineProcess, Json, RunEnded
from workers.protocol import FOLDER, VERSION, Boot, FollowUp

MODELS_OWN_ITEMS = ("reasoning", "agentMessage", "commandExecution", "dynamicToolCall", "webSearch")


class Codex(Agent):
    def __init__(self, process: EngineProcess, boot: Boot, listener: Listener) -> None:
        super().__init__(process, boot, listener)
        self._requests = 0
        self._sent: set[int] = set()  # the requests that carry a message
        self._held: list[Message] | None = None  # a list while a turn is being interrupted
        self._calls = 0  # of our tools, not yet answered
        self._thread = ""
        self._turn = ""
        self._last_message = ""

    async def open(self) -> None:
        client = {"name": "axit", "version": str(VERSION)}
        # Dynamic tools belong to the experimental part of the protocol.
        await self._ask("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        self.process.send({"method": "initialized"})
        settings = {
            "cwd": FOLDER,
            "model": self.boot["model"],
            "developerInstructions": self.boot["instructions"],
            "config": {"skills.config": await self._every_skill_off()},
        }
        if session := self.boot["session"]:
            opened = await self._ask(
                "thread/resume", threadId=session, excludeTurns=True, **settings
            )
        else:
            tools = [{"type": "function"} | describe(tool) for tool in self.boot["tools"]]
            opened = await self._ask("thread/start", dynamicTools=tools, **settings)
        self._thread = opened["thread"]["id"]

    async def begin(self, prompt: str, follow_ups: list[int]) -> str:
        task = Message(prompt, follow_ups)
        self._placed.append(task)
        self._turn = (await self._ask("turn/start", **self._input(task)))["turn"]["id"]
        return self._thread

    def follow_up(self, follow_up: FollowUp) -> None:
        self._await_foreground_commands()  # in code mode the message itself ends the wait for them
        super().follow_up(follow_up)

    def _send(self, message: Message) -> None:
        if self._held is None:
            self._sent.add(self._request("turn/start", **self._input(message)))
        else:
            self._held.append(message)

    def _input(self, message: Message) -> Json:
        return {
            "threadId": self._thread,
            "clientUserMessageId": message.id,
            "input": [{"type": "text", "text": message.text}],
            "effort": self.boot["reasoning"],
        }

    def _hurry(self) -> None:
        """A command outlives its turn. A call of one of our tools would lose its answer."""
        if self._turn and self._held is None and not self._calls and self._foreground_commands():
            self._await_foreground_commands()
            self._held = []
            self._interrupt_turn()

    def _await_foreground_commands(self) -> None:
        for command in self._foreground_commands().values():
            command.awaited = True

    def _interrupt_turn(self) -> None:
        self._request("turn/interrupt", threadId=self._thread, turnId=self._turn)

    async def _await_report(self) -> str:
        while True:
            match await self._next():
                case {"method": "turn/completed", "params": {"turn": turn}}:
                    if (report := self._on_turn_ended(turn)) is not None:
                        return report
                case {"method": "item/started", "params": {"item": {"type": "userMessage"}}}:
                    # A message that came as the report was written goes on in the same turn.
                    if self._placed and (report := self._last_message):
                        self._last_message = ""
                        return report
                case {"id": answered, "error": {"message": reason}} if answered in self._sent:
                    raise RunEnded("engine_error", f"turn/start: {reason}")

    def _on_turn_ended(self, turn: Json) -> str | None:
        """Its report, or None if it was interrupted to make way for a follow-up."""
        report, held = self._last_message, self._held
        self._turn, self._last_message, self._held = "", "", None
        self._leave_foreground()
        match turn:
            case {"status": "completed"}:
                self._on_model_answering()
                for message in held or []:
                    self._send(message)
                return report
            case {"status": "interrupted"} if held is not None and not self._stopping:
                for message in self._waiting.values():  # an interruption drops them
                    self._send(message)
                if not self._waiting:
                    self._tell(Message(notes.go_on()))
                return None
            case {"error": dict(error)}:
                raise RunEnded("model_error", error["message"] or "The model API refused.")
        raise RunEnded("engine_error", f"The turn ended as {turn['status']}.")

    def _leave_foreground(self) -> None:
        for running in self._running.values():
            running.foreground = False

    async def _every_skill_off(self) -> list[Json]:
        """Even in an untrusted folder, `$name` in a request would load the skill of that name."""
        [found] = (await self._ask("skills/list", cwds=[FOLDER]))["data"]
        return [{"path": skill["path"], "enabled": False} for skill in found["skills"]]

    def _request(self, method: str, **parameters: object) -> int:
        self._requests += 1
        self.process.send({"id": self._requests, "method": method, "params": parameters})
        return self._requests

    async def _ask(self, method: str, **parameters: object) -> Json:
        request_id = self._request(method, **parameters)
        while True:
            match await self._next():
                case {"id": answered, "result": dict(result)} if answered == request_id:
                    return result
                case {"id": answered, "error": {"message": reason}} if answered == request_id:
                    raise RunEnded("engine_error", f"{method}: {reason}")

    async def _next(self) -> Json:
        """Read one message and do what it calls for."""
        message = await self.process.receive()
        match message:
            case {"id": request_id, "method": "item/tool/call", "params": call}:
                self._calls += 1
                self._run_aside(self._answer(request_id, call))
            case {"id": request_id, "method": _}:
                self.process.send({"id": request_id, "error": METHOD_NOT_FOUND})
            case {"method": "turn/started", "params": {"turn": {"id": turn}}}:
                self._turn = turn
            case {"method": "thread/tokenUsage/updated"}:  # a model call and its tools are over
                self._leave_foreground()
            case {"method": "item/commandExecution/terminalInteraction", "params": polled}:
                if running := self._running.get(polled["itemId"]):
                    running.foreground = True
            case {"method": "item/started", "params": {"item": item}}:
                self._on_started(item)
            case {"method": "item/completed", "params": {"item": item}}:
                await self._on_completed(item)
            case {"method": "error", "params": {"willRetry": True, "error": error}}:
                _refuse_long_pause(error)
        return message

    async def _answer(self, request_id: int | str, call: Json) -> None:
        answer = await self.listener.call(call["tool"], call["arguments"])
        self._calls -= 1
        content = [{"type": "inputText", "text": answer["text"]}]
        result = {"success": answer["ok"], "contentItems": content}
        self.process.send({"id": request_id, "result": result})

    async def _say(self, text: str) -> None:
        await self.listener.call("say", {"text": text})

    def _on_started(self, item: Json) -> None:
        if item["type"] in MODELS_OWN_ITEMS:
            self._on_model_answering()
            self._last_message = ""
        match item:
            case {"type": "userMessage", "clientId": str(message_id)}:
                self._on_placed(message_id)
            case {"type": "commandExecution", "command": command}:
                self._tool_began(item["id"], SHELL, _as_written(command))
            case {"type": "fileChange", "changes": changes}:
                self._tool_began(item["id"], "edit", ", ".join(each["path"] for each in changes))
            case {"type": "imageView", "path": path}:
                self._tool_began(item["id"], "read", path)

    async def _on_completed(self, item: Json) -> None:
        match item:
            case {"type": "agentMessage", "text": text, "delivery": "async"}:
                self._run_aside(self._say(text))  # its own way to reach people in mid-turn
            case {"type": "agentMessage", "text": text}:
                self._last_message = "" if item.get("phase") == "commentary" else text
                await self.listener.said(text)
            case {"type": "webSearch", "id": call_id}:  # the query is known only now
                self._tool_began(call_id, WEB_SEARCH, item.get("query") or "")
                await self._tool_ended(call_id, "", failed=False)
            case {"id": call_id}:
                await self._tool_ended(
                    call_id,
                    item.get("aggregatedOutput") or "",
                    failed=item.get("status", "completed") != "completed",
                    exit_code=item.get("exitCode"),
                )


def _refuse_long_pause(error: Json) -> None:
    """Codex obeys any Retry-After without saying how long, and the folder would be held so long."""
    match error.get("codexErrorInfo"):
        case {"responseStreamDisconnected": {"httpStatusCode": 429 | 503 | 529 as status}}:
            raise RunEnded("model_error", f"The model API answered {status}.")


def _as_written(command: str) -> str:
    """Codex reports a command wrapped in the call of its shell."""
    with suppress(ValueError):
        match shlex.split(command):
            case [_, "-c", script]:
                return script
    return command
