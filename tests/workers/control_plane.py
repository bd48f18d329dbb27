"""A double of the server's inside port: the worker socket, and a gateway to the scripted model."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from workers.loop_thread import LoopThread
from workers.protocol import EGRESS_PATH, GATEWAY_PATH, MAX_FRAME_BYTES, SOCKET_PATH


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.01)
    return value


def hear_of_step(tool, arguments):
    step = arguments.get("step")
    return {"ok": step == 1, "text": f"Heard of step {step}."}


@dataclass
class Record:
    """What the control plane knows of one run, and how it treats it."""

    prompt: str = "Do the task."
    resume_prompt: str = "Go on."
    in_prompt: list = field(default_factory=list)
    tools: Callable = hear_of_step
    renewing: bool = True
    acknowledging: bool = True
    frames: list = field(default_factory=list)
    stored: dict = field(default_factory=dict)
    socket: web.WebSocketResponse | None = None
    deaf_socket: web.WebSocketResponse | None = None

    def frames_of(self, kind):
        return [frame for frame in self.frames if frame["type"] == kind]

    def events(self, kind):
        return [event for event in list(self.stored.values()) if event["kind"] == kind]

    def answer(self, frame):
        self.frames.append(frame)
        if frame["type"] == "hello" and self.renewing:
            return {
                "type": "start",
                "prompt": self.prompt,
                "resume_prompt": self.resume_prompt,
                "follow_ups": self.in_prompt,
            }
        if frame["type"] == "heartbeat" and self.renewing:
            return {"type": "renewed"}
        if frame["type"] == "event":
            event = self.stored.setdefault(frame["seq"], frame["event"])
            ack = {"type": "ack", "seq": frame["seq"]}
            if event["kind"] == "call":
                ack["answer"] = self.tools(event["tool"], event["arguments"])
            return ack if self.acknowledging else None
        return None


class ControlPlane:
    def __init__(self, model_url):
        self.model_url = model_url
        self.records = defaultdict(Record)
        self.gateway_paths = set()
        self.port = 0
        self.open_hosts = set()
        self.asked = []

    def start(self):
        self.thread = LoopThread("control-plane")
        self.thread.run(self._listen())

    def stop(self):
        self.thread.run(self._drop_everything())
        self.thread.close()

    def follow_up(self, record, number, text):
        self.thread.run(record.socket.send_json({"type": "follow_up", "id": number, "text": text}))

    async def _listen(self):
        app = web.Application(client_max_size=64_000_000)
        app.router.add_get(SOCKET_PATH, self._worker)
        app.router.add_get(EGRESS_PATH, self._egress)
        app.router.add_route("*", GATEWAY_PATH + "{path:.*}", self._gateway)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]

    async def _drop_everything(self):
        await self._runner.cleanup()
        await asyncio.sleep(0)

    async def _worker(self, request):
        record = self.records[request.headers["Authorization"].removeprefix("Bearer ")]
        socket = record.socket = web.WebSocketResponse(max_msg_size=MAX_FRAME_BYTES)
        await socket.prepare(request)
        with suppress(ConnectionError):
            async for message in socket:
                if socket is not record.deaf_socket and (answer := record.answer(message.json())):
                    await socket.send_json(answer)
        return socket

    async def _egress(self, request):
        host = request.query["host"]
        self.asked.append((request.headers["Authorization"], host))
        if host in self.open_hosts:
            return web.Response(status=204)
        return web.Response(status=403, text="The web is closed.\r\nX: 닫혀 있어요")

    async def _gateway(self, request):
        path = request.match_info["path"]
        self.gateway_paths.add(f"{request.method} {path}")
        async with (
            aiohttp.ClientSession() as client,
            client.post(self.model_url + path, data=await request.read()) as upstream,
        ):
            passed = {"content-type", "retry-after"}
            headers = {k: v for k, v in upstream.headers.items() if k.lower() in passed}
            response = web.StreamResponse(status=upstream.status, headers=headers)
            await response.prepare(request)
            try:
                async for chunk in upstream.content.iter_any():
                    await response.write(chunk)
            except aiohttp.ClientError:
                if request.transport:
                    request.transport.close()
            return response
