"""A plan becomes the ticket's steps, its mandate, and its way to the folder."""

from tickets.leases import rules as leases
from tickets.lifecycle.deciding import ask_to_approve_plan
from tickets.lifecycle.models import Mandate, Step, Ticket
from tickets.lifecycle.moves import move
from tickets.lifecycle.states import OPEN, State
from tickets.lifecycle.waiting import reconsider
from tickets.planning.plan import Plan
from tickets.rows import change


def accept(ticket: Ticket, plan: Plan, basis: Mandate.Basis) -> None:
    rules = ticket.rules.channel
    writes = plan.access == "write" and ticket.may_write
    after = _awaited(ticket, ticket.inherits_id or plan.after)
    queues = writes or not rules.parallel_reading
    change(ticket, title=plan.title, listed=True, writes=writes, after=after, queues=queues)
    change(ticket.round, model_waits=0)
    if not queues:
        leases.release(ticket.round.claim)
    write_steps(ticket, plan)
    Mandate.objects.create(
        ticket=ticket,
        granted_by=ticket.requester,
        basis=basis,
        request=ticket.request,
        title=plan.title,
    )
    move(ticket, State.WAITING)
    if rules.approve_plans and not ticket.script:  # a person chose the script itself
        ask_to_approve_plan(ticket)
    reconsider(ticket)


def _awaited(ticket: Ticket, other_id: int | None) -> Ticket | None:
    """Only an earlier ticket can be waited for, so no two wait for each other."""
    if not other_id or other_id >= ticket.id:
        return None
    others = Ticket.objects.filter(channel_id=ticket.channel_id, listed=True, state__in=OPEN)
    return others.filter(id=other_id).first()


def write_steps(ticket: Ticket, plan: Plan) -> None:
    change(ticket, criteria=plan.criteria)
    ticket.steps.all().delete()
    Step.objects.bulk_create(
        Step(ticket=ticket, number=number, title=title)
        for number, title in enumerate(plan.steps, start=1)
    )
