"""Each write to GitHub, and how to find it again when its answer was lost.

GitHub has no idempotency keys, so what AXIT writes carries its proposal's name in a comment.
"""

from collections.abc import Iterable
from datetime import timedelta

from django.utils.translation import gettext as _

from tickets.github.client import GitHub, GitHubError, Json
from tickets.github.clone import own_clone
from tickets.github.reading import checks_of
from tickets.proposals.models import Proposal, Type
from tickets.proposals.reasons import NotAllowed, NotSent, Reason

MARK = "<!-- axit:"
# How far this server's clock may be ahead of GitHub's.
CLOCK_MARGIN = timedelta(days=1)


def find(github: GitHub, proposal: Proposal) -> Json | None:
    """What an earlier attempt made, if it got that far."""
    outgoing, repository = proposal.outgoing, github.repository
    if not outgoing or not proposal.sent_at or repository.url != proposal.target:
        return None
    since = f"{proposal.sent_at - CLOCK_MARGIN:%Y-%m-%dT%H:%M:%SZ}"
    match proposal.type:
        case Type.CREATE_ISSUE:
            return _marked(github.each("issues", state="all", since=since), proposal)
        case Type.ADD_COMMENT:
            comments = github.each(f"issues/{outgoing['number']}/comments", since=since)
            return _marked(comments, proposal)
        case Type.CREATE_PULL_REQUEST:
            head = f"{repository.name.partition('/')[0]}:{outgoing['branch']}"
            if pull := next(github.each("pulls", state="all", head=head), None):
                _label(github, pull["number"], outgoing["labels"])
            return pull
        case Type.PUSH_TO_PULL_REQUEST:
            with own_clone(repository) as clone:
                pushed = clone.holds(clone.fetch(outgoing["branch"]), outgoing["commit"])
            return github.get(f"pulls/{outgoing['number']}") if pushed else None
        case Type.MERGE_PULL_REQUEST:
            merged: Json = github.get(f"pulls/{outgoing['number']}")
            return merged if merged["merged"] else None
    return None  # adding a label twice adds it once


def make_ready(github: GitHub, proposal: Proposal) -> None:
    """The slow part, and whatever else can safely be done twice."""
    assert proposal.outgoing
    outgoing = proposal.outgoing
    if proposal.type == Type.MERGE_PULL_REQUEST:
        if github.get(f"pulls/{outgoing['number']}")["draft"]:
            advice = _("It is still a draft. Mark it ready for review on GitHub, and try again.")
            raise NotSent(Reason.SERVICE, advice)
        _require_green(github, outgoing["commit"])
    elif proposal.type == Type.CREATE_PULL_REQUEST:
        _push(github, outgoing)
    elif proposal.type == Type.PUSH_TO_PULL_REQUEST:
        _require_same_branch(github, outgoing)


def send(github: GitHub, proposal: Proposal) -> Json:
    """Return the `html_url` of what was written, and its `number` if it has one."""
    assert proposal.outgoing
    outgoing, number = proposal.outgoing, proposal.outgoing.get("number")
    # Near the top, where no code block that was left open can swallow it.
    body = outgoing.get("body", "").replace("\n\n", f"\n\n{_mark(proposal)}\n\n", 1)
    made: Json = {"html_url": f"{github.repository.url}/pull/{number}", "number": number}
    match proposal.type:
        case Type.CREATE_ISSUE:
            title, labels = outgoing["title"], outgoing["labels"]
            made = github.write("POST", "issues", title=title, body=body, labels=labels)
        case Type.ADD_COMMENT:
            made = github.write("POST", f"issues/{number}/comments", body=body)
        case Type.ADD_LABELS:
            _label(github, outgoing["number"], outgoing["labels"])
            made["html_url"] = f"{github.repository.url}/issues/{number}"
        case Type.CREATE_PULL_REQUEST:
            made = _open_pull_request(github, outgoing, body)
            _label(github, made["number"], outgoing["labels"])
        case Type.PUSH_TO_PULL_REQUEST:
            _push(github, outgoing)
        case Type.MERGE_PULL_REQUEST:
            _merge(github, outgoing)
    return made


def _mark(proposal: Proposal) -> str:
    return f"{MARK}{proposal.name} -->"


def _marked(items: Iterable[Json], proposal: Proposal) -> Json | None:
    return next((each for each in items if _mark(proposal) in (each.get("body") or "")), None)


def _label(github: GitHub, number: int, labels: list[str]) -> None:
    if labels:  # an empty list would remove them all
        github.write("POST", f"issues/{number}/labels", labels=labels)


def _open_pull_request(github: GitHub, outgoing: Json, body: str) -> Json:
    """As a draft, unless the repository's plan has none."""
    pull = {"title": outgoing["title"], "head": outgoing["branch"], "base": outgoing["base"]}
    try:
        made: Json = github.write("POST", "pulls", body=body, draft=True, **pull)
    except GitHubError as error:
        if error.status != 422 or "Draft pull requests are not supported" not in str(error):
            raise
        made = github.write("POST", "pulls", body=body, **pull)
    return made


def _push(github: GitHub, outgoing: Json) -> None:
    with own_clone(github.repository) as clone:
        clone.push(outgoing["commit"], outgoing["branch"])


def _require_same_branch(github: GitHub, outgoing: Json) -> None:
    """The commit was built on the branch as it was, and is never forced onto it."""
    if github.get(f"pulls/{outgoing['number']}")["state"] != "open":
        raise NotAllowed(Reason.TARGET, f"#{outgoing['number']}")
    with own_clone(github.repository) as clone:
        if not clone.holds(outgoing["commit"], clone.fetch(outgoing["branch"])):
            advice = _("Someone has pushed to its branch. Reply here to have it made again.")
            raise NotAllowed(Reason.TARGET_CHANGED, advice)


def _require_green(github: GitHub, commit: str) -> None:
    """With no checks at all, nothing is green."""
    checks = checks_of(github, commit)
    if others := [each for each in checks if each["state"] != "success"]:
        running = all(each["state"] == "pending" for each in others)
        names = ", ".join(each["name"] for each in others)
        raise NotSent(Reason.CHECKS, names, wait=60 if running else None)
    if not checks:
        raise NotSent(Reason.CHECKS)


def _merge(github: GitHub, outgoing: Json) -> None:
    about = github.get()
    allowed = (
        method
        for method, name in (("merge", "merge_commit"), ("squash", "squash_merge"))
        if about.get(f"allow_{name}", True)
    )
    path, method = f"pulls/{outgoing['number']}/merge", next(allowed, "rebase")
    try:
        github.write("PUT", path, sha=outgoing["commit"], merge_method=method)
    except GitHubError as error:
        if error.status == 409:  # its head is no longer the commit that was approved
            raise NotAllowed(Reason.CHANGED) from None
        raise
