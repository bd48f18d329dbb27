"""All that a sandbox can reach through its door: no sign-in, no pages, no REST."""

from tickets.asgi_types import Receive, Scope, Send
from tickets.gateway.proxy import Gateway
from tickets.runs import presence
from tickets.runs.egress import egress
from tickets.runs.socket import worker_socket
from workers.protocol import EGRESS_PATH, GATEWAY_PATH, SOCKET_PATH

_gateway = Gateway(caller_of=presence.caller_of, note_activity=presence.note_activity)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        if scope["path"] == SOCKET_PATH:
            return await worker_socket(scope, receive, send)
        return await send({"type": "websocket.close"})
    if scope["path"] == EGRESS_PATH:
        return await egress(scope, receive, send)
    if scope["path"].startswith(f"{GATEWAY_PATH}/"):
        return await _gateway(scope, receive, send)
    await send({"type": "http.response.start", "status": 404})
    return await send({"type": "http.response.body"})
