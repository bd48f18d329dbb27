"""What a worker and its agent are told."""

import json
from typing import Any, cast

from django.conf import settings

from tickets.clock import give_up_seconds, heartbeat_seconds
from tickets.gateway.ledger import Caller
from tickets.lifecycle.context import MAX_MESSAGE_CHARS, MAX_MESSAGES, channel_notes, thread_so_far
from tickets.lifecycle.models import Reply, Round, Ticket
from tickets.lifecycle.replies import unused_replies
from tickets.prompts import as_material, prompt
from tickets.runs.inbox import fill_inbox
from tickets.runs.meanwhile import meanwhile
from tickets.runs.models import Run
from tickets.runs.tools.table import tool_definitions
from tickets.text import storable
from workers.protocol import FOLDER, INBOX, OUTBOX, Boot, FollowUp, Start


def boot_for(run: Run, caller: Caller, token: str) -> Boot:
    ticket, engine = run.ticket, caller.engine
    # A handed-back request goes on in the conversation that it came from.
    talker = ticket.inherits if ticket.inherits and not ticket.session else ticket
    return Boot(
        run_id=run.id,
        token=token,
        epoch=run.epoch or 0,
        engine=cast(Any, run.engine),
        model=engine.model,
        context_tokens=engine.context_tokens,
        reasoning=cast(Any, ticket.rules.reasoning or None),
        web_search=caller.web_search,
        writes=run.epoch is not None,
        instructions=instructions_for(ticket),
    }
    if ticket.parent_id:
        return common | {"result_schema": ticket.schema}
    return common | {
        "title": ticket.title,
        "steps": [
            {"step": step.number, "title": step.title, "state": step.state}
            for step in ticket.steps.all()
        ],
        "criteria": ticket.criteria,
        "requester": ticket.requester.name if ticket.requester else None,
        "heard_earlier": _heard_earlier(ticket),
        "thread": thread_so_far(ticket),
    }


def _heard_earlier(ticket: Ticket) -> list[str]:
    """For a conversation that must be rebuilt: replies, answers and children's results."""
    heard = ticket.replies.filter(state=Reply.State.DELIVERED, steers=True).order_by("-id")
    return [storable(_words(each), MAX_MESSAGE_CHARS) for each in reversed(heard[:MAX_MESSAGES])]


def _words(reply: Reply) -> str:
    if reply.author is None:
        return reply.text
    attached = reply.message.attachments.all() if reply.message else ()
    paths = fill_inbox(reply.ticket) if attached else {}
    files = [paths[each.id] for each in attached if each.id in paths]
    if not reply.steers:
        said = {"from": reply.author.name, "text": reply.text, "files": files}
        return prompt("executor_context", material=as_material(said))
    text = "\n".join([reply.text, *files])
    return prompt("executor_follow_up", id=reply.id, name=as_material(reply.author.name), text=text)
