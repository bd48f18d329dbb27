"""Celery's names for the jobs. Each takes an id and claims its row, so a repeat does nothing."""

from celery import shared_task

from tickets.intake.github.fetching import bring_in
from tickets.intake.github.polling import poll_github
from tickets.intake.triggers import readmit
from tickets.judges.reviewer import review_ticket
from tickets.judges.supervisor import supervise
from tickets.planning.planner import plan_ticket
from tickets.proposals.gate import pass_gate
from tickets.sweep import sweep

shared_task(name="tickets.plan")(plan_ticket)
shared_task(name="tickets.review")(review_ticket)
shared_task(name="tickets.supervise")(supervise)
shared_task(name="tickets.readmit")(readmit)
shared_task(name="tickets.propose")(pass_gate)
shared_task(name="tickets.poll_github")(poll_github)
shared_task(name="tickets.bring_in")(bring_in)
shared_task(name="tickets.sweep")(sweep)
