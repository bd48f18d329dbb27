"""Drives `codex app-server` through JSON-RPC."""

import shlex
from contextlib import suppress

from workers.engines.base import METHOD_NOT_FOUND, SHELL, Engine, describe
from workers.engines.process import Json, RunEnded
from workers.protocol import FOLDER, VERSION


class Codex(Engine):
    _requests = 0
    _thread = ""
    _turn = ""
    _last_message = ""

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

    async def begin(self, prompt: str) -> str:
        text = [{"type": "text", "text": prompt}]
        self._turn = (await self._ask("turn/start", threadId=self._thread, input=text))["turn"][
            "id"
        ]
        return self._thread

    def interrupt(self) -> None:
        self._request("turn/interrupt", threadId=self._thread, turnId=self._turn)

    async def _await_report(self) -> str:
        while True:
            match await self._next():
                case {"method": "turn/completed", "params": {"turn": {"status": "completed"}}}:
                    return self._last_message
                case {"method": "turn/completed", "params": {"turn": {"error": dict(error)}}}:
                    raise RunEnded("model_error", error["message"] or "The model API refused.")
                case {"method": "turn/completed", "params": {"turn": {"status": status}}}:
                    raise RunEnded("engine_error", f"The turn ended as {status}.")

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
                self._answer_aside(self._answer(request_id, call))
            case {"id": request_id, "method": _}:
                self.process.send({"id": request_id, "error": METHOD_NOT_FOUND})
            case {"method": "item/started", "params": {"item": item}}:
                self._on_started(item)
            case {"method": "item/completed", "params": {"item": item}}:
                await self._on_completed(item)
            case {"method": "error", "params": {"willRetry": True, "error": error}}:
                _refuse_long_pause(error)
        return message

    async def _answer(self, request_id: int | str, call: Json) -> None:
        answer = await self.listener.call(call["tool"], call["arguments"])
        content = [{"type": "inputText", "text": answer["text"]}]
        result = {"success": answer["ok"], "contentItems": content}
        self.process.send({"id": request_id, "result": result})

    def _on_started(self, item: Json) -> None:
        match item:
            case {"type": "commandExecution", "command": command}:
                self._tool_began(item["id"], SHELL, _as_written(command))
            case {"type": "fileChange", "changes": changes}:
                self._tool_began(item["id"], "edit", ", ".join(each["path"] for each in changes))
            case {"type": "imageView", "path": path}:
                self._tool_began(item["id"], "read", path)

    async def _on_completed(self, item: Json) -> None:
        match item:
            case {"type": "agentMessage", "text": text}:
                self._last_message = text
                await self.listener.said(text)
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
