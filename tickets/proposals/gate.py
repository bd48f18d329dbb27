"""The one gate for outside writes. A job takes a proposal as far as it can go, and fails closed.

Proposed → checked, prepared and screened → approved by a person or the policy → checked again →
sent, once.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import translation

from channels_app.accounts.access import agent_of
from channels_app.messages.actions import post_message
from channels_app.rooms.models import Channel
from tickets.clock import from_now
from tickets.gateway.asking import Abandoned
from tickets.github.client import GitHub, GitHubError, Json
from tickets.github.connecting import refresh, repository_of
from tickets.github.models import Subscription
from tickets.leases.rules import channel_locked
from tickets.policy.rules import paused_workspaces
from tickets.proposals import github_writes
from tickets.proposals.checks import check, prerequisites, reasons_to_ask
from tickets.proposals.kinds import KINDS, write_policy
from tickets.proposals.models import UNSETTLED, Proposal, Type, Webhook, WritePolicy
from tickets.proposals.outcomes import advance, approval_terms, ask_a_person, settle, show_round
from tickets.proposals.preparing import prepare
from tickets.proposals.reasons import NotAllowed, NotSent, Reason
from tickets.proposals.screening import screen
from tickets.proposals.webhooks import call_webhook
from tickets.rows import change
from tickets.wakeups import wake_job

logger = logging.getLogger(__name__)

State, Own = Proposal.State, Proposal.Own

# Far longer than a request may take, so no attempt looks for a write that is still under way.
CLAIM_SECONDS = 120
# Before each new try at a service that names no time: about two hours in all.
WAITS = (10, 30, 60, 120, 300, 600, 1200, 1800, 3600)


def due_proposals() -> QuerySet[Proposal]:
    """An agent's proposals are looked at only when its round, with its review, has ended."""
    due = Proposal.objects.filter(~Q(own="") | Q(round__ended_at__isnull=False), due_at__lte=Now())
    return due.exclude(ticket__channel__workspace__in=paused_workspaces())


def pass_gate(proposal_id: int) -> None:
    with transaction.atomic():
        # The outer condition is what a database checks again once it has the row's lock.
        due = Proposal.objects.filter(id=proposal_id, due_at__lte=Now())
        if not due_proposals().filter(id=proposal_id).exists() or not due.update(
            due_at=from_now(CLAIM_SECONDS), attempt=F("attempt") + 1
        ):
            return
        proposal = Proposal.objects.get(id=proposal_id)
    with suppress(Abandoned), translation.override(proposal.ticket.language):
        _Passage(proposal).go()


class _Passage:
    def __init__(self, proposal: Proposal) -> None:
        self.proposal = proposal
        self.ticket = proposal.ticket
        self.row = Proposal.objects.filter(id=proposal.id, attempt=proposal.attempt)
        self.repository = repository_of(self.ticket.channel_id)
        self.on_github = proposal.type in KINDS and KINDS[proposal.type].on_github

    def go(self) -> None:
        try:
            if self.proposal.state == State.APPROVED:
                self._send()
            else:
                self._consider()
        except NotAllowed as refusal:
            with self._finishing() as proposal:
                settle(proposal, State.BLOCKED, refusal.reason, refusal.detail)
        except NotSent as trouble:
            self._try_later(trouble)
        except GitHubError as error:
            self._try_later(NotSent(Reason.SERVICE, str(error), error.wait))
        except (Abandoned, OperationalError, InterfaceError):
            raise  # another attempt has it, or will
        except Exception as error:
            logger.exception("proposal=%s could not be sent", self.proposal.name)
            self._try_later(NotSent(Reason.SERVICE, type(error).__name__))

    def _consider(self) -> None:
        with self._finishing() as proposal:
            show_round(proposal.round)
            if proposal.state != State.PROPOSED or _is_held_back(proposal):
                self.row.update(due_at=None)
                if not proposal.own:  # the result may have been waiting for this one
                    held = proposal.round.proposals.filter(state=State.PROPOSED, due_at=None)
                    held.exclude(own="").update(due_at=Now())
                return
        policy, needed = self._checked(), prerequisites(proposal)
        if not policy.staged and any(each.state == State.STAGED for each in needed):
            raise NotAllowed(Reason.PREREQUISITE)
        prepared = prepare(proposal, policy, self.repository, needed)
        has_agents_words = proposal.own not in (Own.ACKNOWLEDGEMENT, Own.BLOCK)
        if has_agents_words and not policy.staged:
            found = screen(proposal, prepared.outgoing, prepared.patch, self._renew)
            prepared.cautions += [found] if found else []
        with self._finishing() as proposal:
            change(proposal, outgoing=prepared.outgoing, cautions=prepared.cautions)
            if not _is_stopped(proposal, policy):
                advance(proposal, State.APPROVED)
                wake_job("propose", proposal.id)

    def _send(self) -> None:
        proposal = self.proposal
        github = GitHub(self.repository) if self.on_github and self.repository else None
        if proposal.sent_at and proposal.type == Type.CALL_WEBHOOK:
            raise NotSent(Reason.UNCERTAIN)
        # Before any check: what has happened is recorded, even if it is no longer allowed.
        if github and (made := github_writes.find(github, proposal)):
            return self._record(made)
        policy = self._checked()
        with self._finishing() as proposal:
            if proposal.decision and not _is_as_approved(proposal):
                raise NotAllowed(Reason.CHANGED)
            if _is_stopped(proposal, policy):
                return None
            if proposal.type == Type.POST_MESSAGE:
                return self._record(_post(proposal))
        if github:
            github_writes.make_ready(github, proposal)
        with self._finishing() as proposal:
            self.row.update(sent_at=proposal.sent_at or Now(), due_at=from_now(CLAIM_SECONDS))
        if github:
            return self._record(github_writes.send(github, proposal))
        call_webhook(Webhook.objects.get(id=proposal.target.split()[-1]), proposal)
        return self._record({})

    def _checked(self) -> WritePolicy:
        policy = write_policy(self.ticket.channel_id)
        check(self.proposal, policy)
        if self.on_github and self.repository:
            refresh(self.repository)  # it may have been made public, or moved
            if self.repository.url != self.proposal.target:
                raise NotAllowed(Reason.TARGET_CHANGED)
        return policy

    def _record(self, made: Json) -> None:
        with self._finishing() as proposal:
            change(proposal, url=made.get("html_url", ""), number=made.get("number"))
            _subscribe(proposal)
            settle(proposal, State.APPLIED)

    def _try_later(self, trouble: NotSent) -> None:
        with self._finishing() as proposal:
            if trouble.wait is None or proposal.waits >= len(WAITS):
                return settle(proposal, State.FAILED, trouble.reason, trouble.detail)
            advance(proposal, State(proposal.state), trouble.reason, trouble.detail)
            seconds = max(trouble.wait, WAITS[proposal.waits])
            change(proposal, waits=proposal.waits + 1, due_at=from_now(seconds))

    @transaction.atomic
    def _renew(self) -> bool:
        return bool(self.row.update(due_at=from_now(CLAIM_SECONDS)))

    @contextmanager
    def _finishing(self) -> Iterator[Proposal]:
        """Raises Abandoned if it was withdrawn, or another attempt took it over."""
        with channel_locked(self.ticket.channel_id):
            proposal = self.row.select_for_update().first()
            if proposal is None:
                raise Abandoned
            yield proposal


def _is_held_back(proposal: Proposal) -> bool:
    """Until its prerequisites have happened. The server's words keep their order, and its result
    waits for what it is to link."""
    if not proposal.own:
        return any(each.state in UNSETTLED for each in prerequisites(proposal))
    ahead = proposal.round.proposals.filter(id__lt=proposal.id, state__in=UNSETTLED)
    ahead = ahead.exclude(due_at=None)
    return (ahead if proposal.own == Own.RESULT else ahead.exclude(own="")).exists()


def _is_stopped(proposal: Proposal, policy: WritePolicy) -> bool:
    """Stage it or put it before a person, unless it may go."""
    reasons = [*proposal.cautions, *((each, "") for each in reasons_to_ask(proposal, policy))]
    approved_for = proposal.decision.payload["reasons"] if proposal.decision else []
    if policy.staged:
        settle(proposal, State.STAGED)
    elif not {code for code, _ in reasons} - {each["code"] for each in approved_for}:
        return False
    elif proposal.own == Own.ACKNOWLEDGEMENT:  # not worth a person's time
        settle(proposal, State.WITHDRAWN, reasons[0][0])
    else:
        ask_a_person(proposal, reasons)
    return True


def _is_as_approved(proposal: Proposal) -> bool:
    decision = proposal.decision
    assert decision
    terms = approval_terms(proposal).items()
    return decision.answer == {"choice": "approve"} and all(
        decision.payload[name] == value for name, value in terms
    )


def _post(proposal: Proposal) -> Json:
    assert proposal.outgoing
    channel = Channel.objects.get(id=proposal.payload["channel"])
    agent, text = agent_of(channel.workspace_id), proposal.outgoing["body"]
    message = post_message(agent, channel, text, client_id=proposal.name)
    return {"html_url": reverse("message", args=[message.id])}


def _subscribe(proposal: Proposal) -> None:
    """A ticket hears what is said on its pull request."""
    outgoing, repository = proposal.outgoing or {}, repository_of(proposal.ticket.channel_id)
    if "revisions" in outgoing and repository and repository.url == proposal.target:
        subscription, _ = repository.subscriptions.get_or_create(
            number=proposal.number,
            kind=Subscription.Kind.PULL_REQUEST,
            defaults={"ticket": proposal.ticket, "branch": outgoing["branch"]},
        )
        change(subscription, revisions=[*subscription.revisions, *outgoing["revisions"]])
