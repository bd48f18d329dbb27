"""Carries a workflow script's calls to the control plane."""

from workers.engines.base import Engine
from workers.engines.process import RunEnded
from workers.protocol import FollowUp


class Workflow(Engine):
    async def open(self) -> None:
        if self.boot["writes"]:
            raise RunEnded("engine_error", "A workflow cannot hold the folder: its agents need it.")
        await self.process.receive()

    async def begin(self, prompt: str, follow_ups: list[int]) -> None:
        self.process.send({"prompt": prompt})

    def follow_up(self, follow_up: FollowUp) -> None:
        """A script reads no messages, so they stay undelivered."""

    def interrupt(self) -> None:
        """It has nothing to save."""

    async def finish(self) -> str:
        while True:
            match await self.process.receive():
                case {"type": "print", "text": str(text)}:
                    await self.listener.said(text)
                case {"type": "call", "tool": str(tool), "arguments": dict(arguments)}:
                    self.process.send(dict(await self.listener.call(tool, arguments)))
                case {"type": "suspended"}:
                    return ""
                case {"type": "result", "text": str(report)} if report.strip():
                    return report
                case {"type": "result"}:
                    raise RunEnded("no_result", "The script ended without setting `result`.")
                case {"type": "error", "text": str(text)}:
                    raise RunEnded("engine_error", text)
