"""Drives Claude Code through its stream of JSON lines."""

import os
import re
import uuid

from workers.engines.agent import SHELL, WEB_SEARCH, Agent, Message
from workers.engines.base import Listener
from workers.engines.claude import mcp
from workers.engines.claude.config import MCP_SERVER
from workers.engines.process import EngineProcess, Json, RunEnded
from workers.protocol import MAX_OUTPUT_CHARS, Boot

# It obeys any Retry-After, and the folder would be held for all that time.
LONGEST_RETRY_MS = 5_000

# It gives exit codes only in words: at the head of a failed command's output,
# and at the end of the summary of a command that ran in the background.
EXIT_OF_FAILED = re.compile(r"\AExit code (\d+)\n?")
EXIT_IN_SUMMARY = re.compile(r"exit code (\d+)[^\"]*\Z")


class Claude(Agent):
    def __init__(self, process: EngineProcess, boot: Boot, listener: Listener) -> None:
        super().__init__(process, boot, listener)
        self._meant_for_background: set[str] = set()
        self._early_notices: dict[str, Json] = {}

    async def open(self) -> None:
        self._control({"subtype": "initialize"})
        while (await self._next()).get("type") != "control_response":
            pass

    async def begin(self, prompt: str, follow_ups: list[int]) -> str:
        task = Message(prompt, follow_ups)
        # On resuming, it may first take a turn of its own, about commands that were cut off.
        self._waiting[task.id] = task
        self._send(task)
        while True:
            match await self._next():
                case {"type": "system", "subtype": "init", "session_id": str(session)}:
                    return session

    def _send(self, message: Message) -> None:
        self.process.send(
            {
                "type": "user",
                "uuid": message.id,
                "client_composed": True,  # or it would act on `/commands` and `@files`
                "parent_tool_use_id": None,
                "message": {"role": "user", "content": message.text},
            }
        )

    def _hurry(self) -> None:
        # In a command's first three seconds this does nothing.
        for call_id in self._foreground_commands():
            self._control({"subtype": "background_tasks", "tool_use_id": call_id})

    def _interrupt_turn(self) -> None:
        self._control({"subtype": "interrupt", "cancel_queued": True})

    async def _await_report(self) -> str:
        while True:
            match await self._next():
                case {"type": "result", "result": str(report)}:
                    self._on_model_answering()  # an empty answer shows in no other way
                    return report

    def _control(self, request: Json) -> None:
        self.process.send(
            {"type": "control_request", "request_id": str(uuid.uuid4()), "request": request}
        )

    async def _next(self) -> Json:
        """Read one message and do what it calls for."""
        message = await self.process.receive()
        match message:
            case {"type": "control_request", "request_id": request_id, "request": request}:
                self._run_aside(self._answer(request_id, request))
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                if not message.get("error"):  # it also words API errors as the agent's messages
                    self._on_model_answering()
                    await self._on_assistant(blocks)
            case {"type": "user", "message": {"content": list(blocks)}}:
                details = message.get("tool_use_result")  # only text, if the call failed
                for block in blocks:
                    if block.get("type") == "tool_result":
                        await self._on_tool_result(block, details if type(details) is dict else {})
            case {"type": "command_lifecycle", "state": "started", "command_uuid": message_id}:
                self._on_placed(message_id)
            case {"type": "stream_event", "event": {"type": "message_start"}}:
                self._on_model_answering()
            case {"subtype": "task_notification", "tool_use_id": call_id}:
                await self._on_notice(call_id, message)
            case {"subtype": "api_retry", "retry_delay_ms": delay} if delay > LONGEST_RETRY_MS:
                text = f"The model API answered {message.get('error_status')} and asks for a pause."
                raise RunEnded("model_error", text)
            case {"type": "result", "subtype": "success", "is_error": True}:
                raise RunEnded("model_error", message.get("result", ""))
            case {"type": "result", "is_error": True}:
                raise RunEnded("engine_error", "\n".join(message.get("errors", [])))
        return message

    async def _answer(self, request_id: str, request: Json) -> None:
        response: Json = {"subtype": "error", "error": "Unsupported request"}
        if request.get("subtype") == "mcp_message":
            answer = await mcp.respond(request["message"], self.boot["tools"], self.listener)
            response = {"subtype": "success", "response": {"mcp_response": answer}}
        response["request_id"] = request_id
        self.process.send({"type": "control_response", "response": response})

    async def _on_assistant(self, blocks: list[Json]) -> None:
        for block in blocks:
            match block:
                case {"type": "text", "text": text}:
                    await self.listener.said(text)
                case {"type": "tool_use", "name": "Bash", "input": dict(given)}:
                    self._tool_began(block["id"], SHELL, str(given.get("command", "")))
                    if given.get("run_in_background"):
                        self._meant_for_background.add(block["id"])
                case {"type": "tool_use", "name": "WebSearch", "input": dict(given)}:
                    self._tool_began(block["id"], WEB_SEARCH, str(given.get("query", "")))
                case {"type": "tool_use", "name": name, "input": dict(given)}:
                    if not name.startswith(f"mcp__{MCP_SERVER}__"):
                        self._tool_began(block["id"], name.lower(), str(given.get("file_path", "")))

    async def _on_notice(self, call_id: str, notice: Json) -> None:
        """Any slow command ends with one, but in the foreground its tool result says more."""
        if call_id in self._foreground_commands():
            self._early_notices[call_id] = notice
            return
        found = EXIT_IN_SUMMARY.search(notice.get("summary", ""))
        code = int(found[1]) if found else None
        output = _end_of_saved_output(notice.get("output_file", ""))
        await self._tool_ended(call_id, output, failed=code != 0, exit_code=code)

    async def _on_tool_result(self, block: Json, details: Json) -> None:
        call_id = block["tool_use_id"]
        notice = self._early_notices.pop(call_id, None)
        if details.get("backgroundTaskId") and (running := self._running.get(call_id)):
            running.foreground = False
            running.awaited = call_id not in self._meant_for_background
            if notice:
                await self._on_notice(call_id, notice)
            return
        output = block.get("content", "")
        if isinstance(output, list):
            output = "\n".join(part.get("text", "") for part in output)
        if path := details.get("persistedOutputPath"):  # of a long output it shows only the start
            output = _end_of_saved_output(path)
        failed = bool(block.get("is_error"))
        code = None if failed else 0
        if details.get("returnCodeInterpretation"):
            code = 1  # it calls this no error for grep, diff, test and their like
        if failed and (found := EXIT_OF_FAILED.match(output)):
            code, output = int(found[1]), output[found.end() :]
        await self._tool_ended(call_id, output, failed=failed, exit_code=code)


def _end_of_saved_output(path: str) -> str:
    """The agent can remove the file or put a pipe in its place, which must not block the worker."""
    length = 4 * MAX_OUTPUT_CHARS
    try:
        file = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            start = max(os.fstat(file).st_size - length, 0)
            return os.pread(file, length, start).decode(errors="replace")
        finally:
            os.close(file)
    except OSError:
        return ""
