"""What a worker and its agent are told."""

import json
from typing import Any, cast

from django.conf import settings
from django.db.models import QuerySet

from channels_app.compiled import Select, where
from tickets.clock import give_up_seconds, heartbeat_seconds
from tickets.gateway.ledger import Caller
from tickets.lifecycle.context import (
    MAX_MESSAGE_CHARS,
    MAX_MESSAGES,
    asked_at,
    channel_notes,
    thread_so_far,
)
from tickets.lifecycle.models import Reply, Round, Step, Ticket
from tickets.lifecycle.outsiders import outside_words
from tickets.prompts import as_material, prompt
from tickets.proposals.making import allowance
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
        tools=tool_definitions(ticket),
        session=talker.session if talker.session_engine == run.engine else None,
        memory_bytes=settings.RUN_MEMORY_BYTES,
        heartbeat_seconds=heartbeat_seconds(),
        give_up_seconds=give_up_seconds(),
    )


def instructions_for(ticket: Ticket) -> str:
    role = "executor_child" if ticket.parent_id else "executor"
    return prompt(role, folder=FOLDER, inbox=INBOX, outbox=OUTBOX, toolbox=prompt("toolbox"))


def start_for(run: Run) -> Start:
    ticket = run.ticket
    if ticket.script:
        fill_inbox(ticket)
        job = json.dumps({"script": ticket.script, "input": ticket.request}, ensure_ascii=False)
        return Start(type="start", prompt=job, resume_prompt=job, follow_ups=[])
    material = {name: value for name, value in _material(ticket).items() if value not in ([], None)}
    task = prompt("executor_task", material=as_material(material), request=ticket.request)
    news = []
    if run.cause != Round.Cause.FIRST:
        misfit = ticket.parent_id and run.cause == Round.Cause.RERUN
        name = "executor_child_rerun" if misfit else f"executor_{run.cause}"
        news.append(prompt(name, reason=as_material(run.round.reason)))
    if run.cause == Round.Cause.REPLY and not run.round.report and _is_later_run(run):
        news.append(prompt("executor_unreported"))
    if happened := meanwhile(run):
        news.append(prompt("executor_meanwhile", material=as_material(happened)))
    # Fixed when the run was made, so that a reconnect can neither skip one nor repeat it.
    replies = [each for each in _unused(ticket) if each.id <= run.last_reply_at_start]
    news += [_words(reply) for reply in replies]
    # An inherited conversation has heard only of the task that it came from.
    knows_the_task = bool(ticket.session) and run.cause != Round.Cause.FIRST
    whole = "\n\n".join([task, *news])
    return Start(
        type="start",
        prompt=whole,
        resume_prompt="\n\n".join([*_notes_anew(run), *news]) if knows_the_task else whole,
        follow_ups=[reply.id for reply in replies],
    )


def follow_ups_for(run: Run, after: int) -> list[FollowUp]:
    if run.ticket.script:
        return []
    return [
        FollowUp(type="follow_up", id=reply.id, text=_words(reply))
        for reply in _unused(run.ticket)
        if reply.id > max(after, run.last_reply_at_start) and not reply.in_new_run
    ]


def _unused(ticket: Ticket) -> list[Reply]:
    return where(Reply, ticket_id=ticket.id, state=Reply.State.QUEUED)


def _is_later_run(run: Run) -> bool:
    return run.round.runs.filter(id__lt=run.id).exists()


def _notes_anew(run: Run) -> list[str]:
    """A conversation lasts for weeks, and people change the channel's notes meanwhile."""
    notes = {} if _is_later_run(run) else channel_notes(run.ticket)
    return [prompt("executor_notes", material=as_material(notes))] if notes else []


def _material(ticket: Ticket) -> dict[str, Any]:
    common = {
        **channel_notes(ticket),
        "may_change_the_folder": ticket.writes,
        "the_web_is_open": ticket.rules.web_is_open(ticket.root.web_open),
        "asked_at": asked_at(ticket),
        "outside_writes": allowance(ticket),
        "sent_files": list(fill_inbox(ticket).values()),
    }
    if ticket.parent_id:
        return common | {"result_schema": ticket.schema}
    return common | {
        "title": ticket.title,
        "steps": [
            {"step": step.number, "title": step.title, "state": step.state}
            for step in where(Step, ticket_id=ticket.id)
        ],
        "criteria": ticket.criteria,
        "requester": ticket.requester.name if ticket.requester else None,
        "heard_earlier": _heard_earlier(ticket),
        "thread": thread_so_far(ticket),
    }


def _heard_earlier(ticket: Ticket) -> list[str]:
    """For a conversation that must be rebuilt: replies, answers and children's results."""
    heard = reversed(_last_heard(ticket_id=ticket.id))
    return [storable(_words(each), MAX_MESSAGE_CHARS) for each in heard]


@Select
def _last_heard(*, ticket_id: int) -> QuerySet[Reply]:
    heard = Reply.objects.filter(ticket_id=ticket_id, state=Reply.State.DELIVERED, steers=True)
    return heard.order_by("-id")[:MAX_MESSAGES]


def _words(reply: Reply) -> str:
    if reply.outside_author:
        return outside_words(reply)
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
