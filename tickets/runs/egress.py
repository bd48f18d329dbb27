"""Whether a run may reach a host. The door's proxy asks before every connection."""

from urllib.parse import parse_qs

from tickets.asgi_types import Receive, Scope, Send, bearer_token
from tickets.policy.models import WorkspacePolicy
from tickets.runs.presence import live_run
from tickets.threads import in_database_thread


def refusal(token: str, host: str) -> str | None:
    run = live_run(token)
    if run is None:
        return "This run has ended."
    rules = run.ticket.rules
    if rules.web_is_open(run.ticket.root.web_open) or rules.lists_host(host):
        return None
    if rules.workspace.web == WorkspacePolicy.Web.ASK:
        return "The web is closed. Call the tool request_web to ask a person to open it."
    return "An admin does not allow this site."


async def egress(scope: Scope, receive: Receive, send: Send) -> None:
    host = parse_qs(scope["query_string"].decode()).get("host", [""])[0]
    reason = await in_database_thread(refusal, bearer_token(scope), host)
    body = (reason or "").encode()
    headers = [(b"content-length", b"%d" % len(body))]
    await send(
        {"type": "http.response.start", "status": 403 if reason else 204, "headers": headers}
    )
    await send({"type": "http.response.body", "body": body})
