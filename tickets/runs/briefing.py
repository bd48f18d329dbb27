"""What a worker and its agent are told."""

from typing import cast

from django.conf import settings

from tickets.clock import give_up_seconds, heartbeat_seconds
from tickets.gateway.models import Engine
from tickets.lifecycle.context import thread_before
from tickets.lifecycle.models import Round
from tickets.prompts import as_material, prompt
from tickets.runs.models import Run
from tickets.runs.tools import tool_definitions
from workers.protocol import FOLDER, Boot, EngineName, Start


def boot_for(run: Run, engine: Engine, token: str) -> Boot:
    ticket = run.ticket
    return Boot(
        run_id=run.id,
        token=token,
        epoch=run.epoch,
        engine=cast(EngineName, engine.name),
        model=engine.model,
        context_tokens=engine.context_tokens,
        reasoning=None,
        web_search=False,
        writes=True,
        instructions=prompt("executor", folder=FOLDER),
        tools=tool_definitions(),
        session=ticket.session if ticket.session_engine == engine.name else None,
        memory_bytes=settings.RUN_MEMORY_BYTES,
        heartbeat_seconds=heartbeat_seconds(),
        give_up_seconds=give_up_seconds(),
    )


def start_for(run: Run) -> Start:
    ticket = run.ticket
    material = {
        "title": ticket.title,
        "steps": [
            {"step": step.number, "title": step.title, "state": step.state}
            for step in ticket.steps.all()
        ],
        "criteria": ticket.criteria,
        "may_change_the_folder": ticket.writes,
        "requester": ticket.message.author.name,
        "thread": thread_before(ticket),
    }
    task = prompt("executor_task", material=as_material(material), request=ticket.request)
    if run.cause == Round.Cause.FIRST:
        return Start(type="start", prompt=task, resume_prompt=task, follow_ups=[])
    news = prompt(f"executor_{run.cause}", reason=as_material(run.round.reason))
    return Start(type="start", prompt=f"{task}\n\n{news}", resume_prompt=news, follow_ups=[])
