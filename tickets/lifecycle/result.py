"""The message that ends a round. The server writes it, from the checkpoints and the ledger."""

from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from channels_app.attachments.models import Attachment
from channels_app.messages import markdown
from channels_app.messages.models import Message
from channels_app.push.actions import notify
from tickets.failures import AT_A_CAP, IN_ENGINE_SETTINGS, Failure
from tickets.folders.addresses import file_url, version_url
from tickets.folders.kinds import Kind, is_hidden, kind_of
from tickets.folders.models import Revision
from tickets.gateway.ledger import spending
from tickets.lifecycle.card import say, title_of
from tickets.lifecycle.delivery import Delivery, delivery_of, paths_so_far
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.people import followers
from tickets.lifecycle.states import RETRIABLE, State

MAX_FILES_SHOWN = 30


def post_result(ticket: Ticket) -> Message:
    round = ticket.round
    spent = spending(round.id)
    delivery = delivery_of(round)
    unchanged = not delivery.changes and not ticket.changed_large_files
    ran = round.started_at is not None
    data = {
        "ticket": ticket.id,
        "state": ticket.state,
        "title": title_of(ticket),
        "report_html": markdown.render(round.report).html,
        "no_changes": ran and ticket.writes and unchanged,
        "round": round.id,
        **_files(ticket, delivery),
        "reads": not ticket.writes,
        "can_undo": ticket.revisions.filter(kind=Revision.Kind.RUN, undone_by=None).exists(),
        "can_share": bool(delivery.paths or round.report) and ticket.rules.workspace.sharing,
        "left_out": ticket.left_out,
        "verdict": round.verdict or None,
        "reason": round.reason if round.verdict == Round.Verdict.INCOMPLETE else "",
        "seconds": round.seconds_run,
        "cost": None if spent.unpriced_tokens else f"{spent.cost:.6f}",
        "tokens": spent.tokens,
        "failure": _failure(round),
        "stopped_by": round.stopped_by.name if round.stopped_by else "",
        "at_cap": round.failure in AT_A_CAP,
        "can_retry": ticket.state in RETRIABLE,
        "retry_url": reverse("retry_ticket", args=[ticket.id]),
        "settings_url": reverse("engine_settings") if round.failure in IN_ENGINE_SETTINGS else "",
    }
    with translation.override(ticket.language):
        text = _summary(ticket, data)
    handed_in = list(Attachment.objects.filter(id__in=round.handed_in.values()))
    result = say(ticket, text, kind="result", data=data, attachments=handed_in)
    told = [each for each in followers(ticket) if each != round.stopped_by]
    notify(result, told, "result" if ticket.state == State.DONE else "failure")
    return result


def _summary(ticket: Ticket, data: dict[str, Any]) -> str:
    """The card in words, for programs and notifications."""
    round = ticket.round
    lines = []
    if data["no_changes"]:
        lines.append(_("No files were changed."))
    if round.stopped_by:
        lines.append(_("Stopped by %(name)s.") % {"name": data["stopped_by"]})
    if ticket.state == State.INCOMPLETE:
        lines.append(_("This is incomplete: %(reason)s") % {"reason": round.reason})
    if round.failure:
        lines.append(str(Failure(round.failure).label))
    if round.failure_fix:
        lines.append(f"```\n{round.failure_fix}\n```")
    if round.report:
        lines.append(round.report)
    if round.verdict == Round.Verdict.UNREVIEWED:
        lines.append(_("This result was not reviewed."))
    return "\n\n".join(lines) or str(State(ticket.state).label)


def _files(ticket: Ticket, delivery: Delivery) -> dict[str, Any]:
    base = delivery.version and version_url(ticket.channel_id, delivery.version)

    def links(path: str) -> dict[str, Any]:
        ways = {"url": "download", "view_url": "view"}
        return {"kind": kind_of(path)} | {k: file_url(base, way, path) for k, way in ways.items()}

    files = [
        {"path": change.path, "change": change.kind, "size": change.size, "url": None}
        | (links(change.path) if change.blob else {})
        for change in delivery.changes[:MAX_FILES_SHOWN]
    ]
    handed_in = [] if files else [{"path": path} | links(path) for path in delivery.paths]
    preview = None
    for path in paths_so_far(ticket.round, delivery)[:1]:
        if kind_of(path) != Kind.CLOSED and not is_hidden(path):
            preview = links(path) | {"path": path, "glance_url": file_url(base, "glance", path)}
    return {
        "version": delivery.version,
        "preview": preview,
        "files": files,
        "handed_in": handed_in,
        "more_files": len(delivery.changes) - len(files),
    }


def _failure(round: Round) -> dict[str, Any] | None:
    if not round.failure:
        return None
    text = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            text[language] = str(Failure(round.failure).label)
    return {
        "code": round.failure,
        "text": text,
        "detail": round.failure_detail,
        "fix": round.failure_fix,
    }
