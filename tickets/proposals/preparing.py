"""From what an agent asked for to exactly what is sent. It reads outside, and writes nothing."""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from channels_app.rooms.models import Channel
from tickets.folders.models import Change, Revision
from tickets.github import commits
from tickets.github.client import GitHub
from tickets.github.clone import Clone, own_clone
from tickets.github.models import Repository, Subscription
from tickets.proposals.checks import open_pull_requests
from tickets.proposals.cleaning import clean_line, clean_markdown
from tickets.proposals.kinds import comma_separated
from tickets.proposals.models import Proposal, Type, Webhook, WritePolicy
from tickets.proposals.protected import is_protected
from tickets.proposals.reasons import NotAllowed, Reason
from tickets.proposals.screening import MAX_SCREENED_CHARS, holds_secret, secret_finder
from tickets.text import storable

MAX_FILES_SHOWN = 100
MAX_PATCH_SHOWN = 20_000
MAX_BODY_CHARS = 65_000  # GitHub takes 65,536


@dataclass
class Prepared:
    outgoing: dict[str, Any]
    patch: str = ""
    cautions: list[tuple[str, str]] = field(default_factory=list)


def prepare(
    proposal: Proposal, policy: WritePolicy, repository: Repository | None, needed: list[Proposal]
) -> Prepared:
    """With the ticket's language active. `needed` are its prerequisites, which have happened."""
    asked, channel_id = proposal.payload, proposal.ticket.channel_id
    hosts = comma_separated(policy.link_hosts)
    if repository:
        hosts.append(urlsplit(repository.site).hostname or "")
    prepared = Prepared({})
    outgoing = prepared.outgoing
    if text := asked.get("body") or asked.get("text"):
        outgoing["body"] = _body(proposal, text, needed, hosts)
    if "title" in asked:
        outgoing["title"] = f"{policy.title_prefix} {clean_line(asked['title'])}".strip()
        outgoing["labels"] = comma_separated(policy.labels)
    if "labels" in asked:
        outgoing["labels"] = asked["labels"]
    if proposal.type == Type.POST_MESSAGE:
        outgoing["to"] = f"#{Channel.objects.get(id=asked['channel']).name}"
    elif proposal.type == Type.CALL_WEBHOOK:
        host = Webhook.objects.get(channel=channel_id, name=asked["name"]).host
        outgoing["to"] = f"{asked['name']} ({host})"
        outgoing["json"] = json.dumps(asked["data"], ensure_ascii=False, indent=1)
    elif repository:
        outgoing["to"] = repository.name
        _for_github(proposal, repository, needed, prepared)
    # Again, for cleaning may have joined the halves of a secret.
    if holds_secret(proposal.ticket, outgoing):
        raise NotAllowed(Reason.SECRET)
    return prepared


def _body(proposal: Proposal, text: str, needed: list[Proposal], hosts: list[str]) -> str:
    addresses = {each.name: each.url for each in needed if each.url}
    text = re.sub(r"so_[0-9a-f]{16}", lambda name: addresses.get(name[0], name[0]), text)
    parts = [f"> {_('AXIT, an automated agent, wrote this.')}"]
    if proposal.own == Proposal.Own.RESULT:
        parts += _writes_of_the_round(proposal)
    return storable("\n\n".join([*parts, clean_markdown(text, hosts)]), MAX_BODY_CHARS)


def _writes_of_the_round(result: Proposal) -> list[str]:
    """The agent wrote its report before any was sent, so the server says what became of them."""
    made = result.round.proposals.filter(own="", target=result.target).order_by("id")
    return [
        f"**{Type(each.type).label}**: {each.url or Proposal.State(each.state).label}"
        for each in made
    ]


def _for_github(
    proposal: Proposal, repository: Repository, needed: list[Proposal], prepared: Prepared
) -> None:
    outgoing = prepared.outgoing
    if number := proposal.payload.get("number"):
        named = next((each for each in needed if each.name == number), None)
        if named and named.state == Proposal.State.APPLIED and not named.number:
            raise NotAllowed(Reason.MALFORMED, f"{number} opened nothing on GitHub.")
        outgoing["number"] = (named and named.number) or number
    if proposal.type == Type.MERGE_PULL_REQUEST and isinstance(outgoing["number"], int):
        pull = GitHub(repository).get(f"pulls/{outgoing['number']}")
        outgoing |= {"title": storable(pull["title"], 300), "commit": pull["head"]["sha"]}
    elif proposal.type == Type.CREATE_PULL_REQUEST:
        outgoing["base"] = repository.base_branch
        outgoing["branch"] = f"axit/{proposal.ticket_id}-{proposal.name[-6:]}"
        _add_commit(proposal, repository, repository.base_branch, outgoing["title"], prepared)
    elif proposal.type == Type.PUSH_TO_PULL_REQUEST:
        opened = open_pull_requests(repository.channel_id).filter(number=number).first()
        if opened is None:
            raise NotAllowed(Reason.TARGET)
        outgoing |= {"branch": opened.branch, "title": clean_line(proposal.payload["message"])}
        _add_commit(proposal, repository, opened.branch, outgoing["title"], prepared)


def _add_commit(
    proposal: Proposal, repository: Repository, onto: str, title: str, prepared: Prepared
) -> None:
    revisions = _revisions_to_send(proposal, repository, onto)
    changes = list(Change.objects.filter(revision__in=revisions).order_by("id"))
    message = f"{title}\n\n{_('AXIT, an automated agent, wrote this.')}\n"
    with own_clone(repository) as clone:
        try:
            commit = commits.commit_changes(clone, clone.fetch(onto), changes, message)
        except commits.Conflict as conflict:
            raise NotAllowed(Reason.CONFLICT, ", ".join(conflict.paths)) from None
        if commit is None:
            raise NotAllowed(Reason.NO_CHANGES)
        _refuse_secrets(proposal, clone, commit)
        clone.git("update-ref", f"refs/proposals/{proposal.name}", commit)
        paths = commits.changed_paths(clone, commit)
        with commits.write_patch(clone, commit).open(encoding="utf-8", errors="replace") as patch:
            prepared.patch = patch.read(MAX_SCREENED_CHARS + 1)
    prepared.outgoing |= {
        "commit": commit,
        "revisions": revisions,
        "files": paths[:MAX_FILES_SHOWN],
        "file_count": len(paths),
        "patch": storable(prepared.patch, MAX_PATCH_SHOWN),
    }
    if protected := list(filter(is_protected, paths)):
        prepared.cautions.append((Reason.PROTECTED, storable(", ".join(protected), 500)))


def _revisions_to_send(proposal: Proposal, repository: Repository, onto: str) -> list[int]:
    """What its ticket had done when its round ended, less what that branch has had already."""
    pulls = repository.subscriptions.filter(kind=Subscription.Kind.PULL_REQUEST)
    holding = pulls.filter(state=Subscription.State.MERGED) | pulls.filter(branch=onto)
    sent = {each for ids in holding.values_list("revisions", flat=True) for each in ids}
    made = proposal.ticket.revisions.filter(
        kind=Revision.Kind.RUN, undone_by=None, made_at__lte=proposal.round.ended_at
    )
    return sorted(set(made.values_list("id", flat=True)) - sent)


def _refuse_secrets(proposal: Proposal, clone: Clone, commit: str) -> None:
    finder, path = secret_finder(proposal.ticket), ""
    patch = commits.write_patch(clone, commit, every_byte=True)
    with patch.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        for line in lines:
            if line.startswith("diff --git "):
                path = line.rpartition(" b/")[2].strip()
            if line.startswith("+") and finder.search(line):
                raise NotAllowed(Reason.SECRET, path)
