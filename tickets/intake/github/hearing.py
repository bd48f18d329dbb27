"""From something said on GitHub to a ticket. Everything here runs inside `channel_locked`.

Bots are not heard. A listed login starts and steers work; anyone else is context at most.
"""

import textwrap
from datetime import timedelta

from django.utils import timezone

from channels_app.accounts.access import agent_of
from channels_app.messages import markdown
from channels_app.messages.actions import post_message
from channels_app.messages.models import Message
from tickets.github.client import Json
from tickets.github.models import GitHubEvent, Repository, Subscription
from tickets.github.signals import event_stored
from tickets.intake.github.feeds import Happening
from tickets.intake.models import Trigger
from tickets.intake.triggers import take
from tickets.lifecycle.hearing import pass_on
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import loaded
from tickets.lifecycle.outsiders import CARD, stays_stopped
from tickets.lifecycle.replies import add_reply
from tickets.lifecycle.rounds import reopen, stop
from tickets.lifecycle.states import OPEN
from tickets.planning.outcomes import mandate_holds
from tickets.proposals.github_writes import MARK
from tickets.rows import change
from tickets.text import storable

Kind = GitHubEvent.Kind

MAX_TEXT_CHARS = 66_000
MAX_CONTEXT_CHARS = 4000
MAX_STRANGERS_AN_HOUR = 30  # comments on one issue; the rest stay on GitHub


def is_heard(repository: Repository, happening: Happening) -> bool:
    login = happening.user["login"]
    if happening.user["type"] == "Bot" or login.lower().endswith("[bot]"):
        return False
    # The token may be a listed person's own. Then only the mark tells AXIT's words from theirs.
    by_hand = repository.lists(login) and MARK not in happening.text and not happening.label
    return login != repository.account or by_hand


def hear(repository: Repository, happening: Happening, issue: Json) -> None:
    login = storable(happening.user["login"], 100)
    event, is_new = GitHubEvent.objects.get_or_create(
        channel_id=repository.channel_id,
        key=happening.key,
        defaults={
            "kind": happening.kind,
            "number": happening.number,
            "author": login,
            "listed": repository.lists(login),
            "title": storable(issue["title"], 300),
            "text": storable(happening.text, MAX_TEXT_CHARS),
            "url": happening.url if happening.url.startswith(f"{repository.site}/") else "",
            "label": storable(happening.label, 100),
            "happened_at": happening.at,
        },
    )
    if not is_new:
        return
    is_speech = event.kind not in (Kind.ISSUE_LABELLED, Kind.PULL_REQUEST_MERGED)
    if is_speech and event.text.strip() and not _is_flooding(event):
        change(event, taken=_Speech(repository, event, happening, issue).deliver())
    event_stored.send(GitHubEvent, event=event)


def follow_state(repository: Repository, issue: Json) -> None:
    """A merge ends the ticket whose pull request it was, whoever merged."""
    merged = issue.get("pull_request", {}).get("merged_at")
    state = Subscription.State.MERGED if merged else Subscription.State(issue["state"])
    own = repository.subscriptions.filter(
        number=issue["number"], kind=Subscription.Kind.PULL_REQUEST
    )
    for subscription in own.exclude(state__in=(state, Subscription.State.MERGED)):
        change(subscription, state=state)
        if merged:
            ticket = loaded().get(id=subscription.ticket_id)
            title, url = storable(issue["title"], 300), f"{repository.url}/pull/{issue['number']}"
            data = {"number": issue["number"], "title": title, "url": url}
            _post(repository, ticket.thread, url, "github_merged", data)
            note(ticket, "merged", url=url)
            stop(ticket, None)


def _is_flooding(event: GitHubEvent) -> bool:
    strangers = GitHubEvent.objects.filter(
        channel=event.channel_id,
        number=event.number,
        listed=False,
        happened_at__gt=timezone.now() - timedelta(hours=1),
    )
    return not event.listed and strangers.count() > MAX_STRANGERS_AN_HOUR


class _Speech:
    def __init__(
        self, repository: Repository, event: GitHubEvent, happening: Happening, issue: Json
    ) -> None:
        self.repository = repository
        self.event = event
        self.happening = happening
        self.issue = issue
        account = {} if repository.lists(repository.account) else {repository.account.lower(): 1}
        rendered = markdown.render(event.text if event.listed else "", account)
        self.calls = rendered.mentions_agent or bool(rendered.mentioned)

    def deliver(self) -> bool:
        """Whether it opened a ticket or reached one."""
        subscriptions = self.repository.subscriptions.filter(number=self.event.number)
        context = {"kind": Subscription.Kind.CONTEXT}
        own = subscriptions.exclude(**context).order_by("id").first()
        following = loaded().filter(subscriptions__in=subscriptions.filter(**context))
        for ticket in following.filter(state__in=OPEN):
            if not own or ticket.thread_id != own.ticket.thread_id:
                add_reply(ticket, self._card(ticket.thread, steers=False), steers=False)
        if own:
            return self._continue(own, loaded().get(id=own.ticket_id))
        if self.calls and (opened := self._take(self._card(None))):
            subscriptions.create(
                repository=self.repository,
                number=self.event.number,
                ticket=opened,
                kind=Subscription.Kind.REQUEST,
            )
        return self.calls

    def _continue(self, subscription: Subscription, ticket: Ticket) -> bool:
        listed, tickets = self.event.listed, ticket.thread.tickets.filter(listed=True)
        if not self.calls and not tickets.exists():  # AXIT has only answered a question there
            return False
        card = self._card(ticket.thread)
        its_own = subscription.kind == Subscription.Kind.PULL_REQUEST and not ticket.script
        if its_own and ticket.state in OPEN:
            pass_on(ticket, card, steers=listed)
        elif its_own and listed and self.happening.asks_for_changes and mandate_holds(ticket):
            # Nobody reviews a line to say thanks, so this needs no planning call.
            add_reply(ticket, card, steers=True)
            if not stays_stopped(ticket):
                reopen(ticket, Round.Cause.REPLY, None)
        else:
            return self._take(card) is not None
        return True

    def _take(self, card: Message) -> Ticket | None:
        return take(card, True, Trigger.Source.GITHUB, self.event.id)

    def _card(self, thread: Message | None, steers: bool = True) -> Message:
        event, steers = self.event, steers and self.event.listed
        # As a quote, it mentions nobody in the channel.
        quoted = textwrap.indent(storable(event.text, MAX_CONTEXT_CHARS), "> ", lambda _: True)
        is_opening = event.kind != Kind.COMMENT
        data = {
            "author": event.author,
            "steers": steers,
            "calls": self.calls,
            "repository": self.repository.name,
            "number": event.number,
            "title": event.title,
            "description": "" if is_opening else storable(self.issue.get("body") or "", 4000),
            "file": storable(self.happening.file, 500),
            "is_pull_request": "pull_request" in self.issue,
            "url": event.url,
        }
        return _post(self.repository, thread, event.text if steers else quoted, CARD, data)


def _post(
    repository: Repository, thread: Message | None, text: str, kind: str, data: Json
) -> Message:
    channel = repository.channel
    agent = agent_of(channel.workspace_id)
    return post_message(agent, channel, text, thread=thread, kind=kind, data=data)
