"""An engine with a model behind it: its turns, its follow-ups and its commands.

A message is *waiting* until the engine has placed it in the conversation, and *placed* until the
model begins to answer. Only then does a follow-up count as delivered.
"""

import asyncio
import uuid
from abc import abstractmethod
from dataclasses import dataclass, field

from workers.engines import notes
from workers.engines.base import Engine, Listener
from workers.engines.process import EngineProcess, RunEnded
from workers.protocol import Boot, FollowUp, Used

SHELL = "shell"
WEB_SEARCH = "web_search"
LEFT_RUNNING = "Still running when the agent's turn ended, and stopped then."

HURRY_SECONDS = 1.0
# A command that was moved to the background may be a server, which never ends.
LONG_WAIT_SECONDS = 600


@dataclass
class Message:
    text: str
    follow_ups: list[int] = field(default_factory=list)  # none in a note of the worker's
    id: str = field(default_factory=lambda: str(uuid.uuid4()))


@dataclass
class Running:
    tool: str
    command: str
    foreground: bool = True  # the model is waiting for it
    awaited: bool = False  # taken from the model against its will, so the run waits for it
    mentioned: bool = False  # the model knows that it is stopped when the turn ends


class Agent(Engine):
    def __init__(self, process: EngineProcess, boot: Boot, listener: Listener) -> None:
        super().__init__(process, boot, listener)
        self._running: dict[str, Running] = {}
        self._waiting: dict[str, Message] = {}
        self._placed: list[Message] = []
        self._stopping = False

    @abstractmethod
    def _send(self, message: Message) -> None:
        """Add it to the turn under way, or start a turn with it."""

    @abstractmethod
    def _hurry(self) -> None:
        """Move the commands that keep a follow-up waiting to the background."""

    @abstractmethod
    def _interrupt_turn(self) -> None: ...

    @abstractmethod
    async def _await_report(self) -> str:
        """Read on to the end of the next turn."""

    def follow_up(self, follow_up: FollowUp) -> None:
        message = Message(follow_up["text"], [follow_up["id"]])
        self._tell(message)
        self._run_aside(self._see_through(message))

    def interrupt(self) -> None:
        self._stopping = True
        self._interrupt_turn()

    async def finish(self) -> str:
        earlier: list[str] = []
        report = await self._await_report()
        while not self._stopping:
            if self._waiting or self._placed or self._awaited():
                # A note asks for the whole report again. A follow-up may get only its own answer.
                if self._follow_up_comes_next():
                    earlier.append(report)
                reminder = asyncio.get_running_loop().call_later(LONG_WAIT_SECONDS, self._remind)
                report = await self._await_report()
                reminder.cancel()
            elif self._warn_of_leftovers():
                report = (await self._await_report()).strip() or report
            else:
                break
        for call_id in list(self._running):
            await self._report_use(self._running.pop(call_id), LEFT_RUNNING, True, None)
        if not report.strip():
            raise RunEnded("no_result", "The agent ended its turn without a report.")
        kept = [each for each in dict.fromkeys(earlier) if each.strip() not in report]
        return "\n\n".join([*kept, report])

    def _warn_of_leftovers(self) -> bool:
        left = [each for each in self._running.values() if not each.mentioned]
        for each in left:
            each.mentioned = True
        if left:
            self._tell(Message(notes.about_to_stop([each.command for each in left])))
        return bool(left)

    def _follow_up_comes_next(self) -> bool:
        unused = [*self._waiting.values(), *self._placed]
        return not self._awaited() and any(message.follow_ups for message in unused)

    def _awaited(self) -> list[str]:
        return [each.command for each in self._running.values() if each.awaited]

    def _remind(self) -> None:
        if commands := self._awaited():
            self._tell(Message(notes.still_running(commands)))

    def _tell(self, message: Message) -> None:
        if not self._stopping:
            self._waiting[message.id] = message
            self._send(message)

    async def _see_through(self, message: Message) -> None:
        await asyncio.sleep(HURRY_SECONDS)
        while message.id in self._waiting and not self._stopping:
            self._hurry()
            await asyncio.sleep(HURRY_SECONDS)

    def _on_placed(self, message_id: str) -> None:
        if message := self._waiting.pop(message_id, None):
            self._placed.append(message)

    def _on_model_answering(self) -> None:
        for message in self._placed:
            for follow_up in message.follow_ups:
                self.listener.delivered(follow_up)
        self._placed.clear()

    def _foreground_commands(self) -> dict[str, Running]:
        return {
            call_id: each
            for call_id, each in self._running.items()
            if each.tool == SHELL and each.foreground
        }

    def _tool_began(self, call_id: str, tool: str, command: str) -> None:
        self._running[call_id] = Running(tool, command)
        self.listener.began(tool, command)

    async def _tool_ended(
        self, call_id: str, output: str, *, failed: bool, exit_code: int | None = None
    ) -> None:
        if ended := self._running.pop(call_id, None):
            if ended.awaited and not ended.foreground:
                self._tell(Message(notes.ended(ended.command, exit_code, output)))
            await self._report_use(ended, output, failed, exit_code)

    async def _report_use(
        self, ended: Running, output: str, failed: bool, exit_code: int | None
    ) -> None:
        use = Used(
            kind="tool",
            tool=ended.tool,
            command=ended.command,
            output=output,
            failed=failed,
            exit_code=exit_code if ended.tool == SHELL else None,
        )
        await self.listener.used(use)
