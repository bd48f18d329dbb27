"""The message that ends a round. The server writes it, from the checkpoints and the ledger."""

from pathlib import PurePosixPath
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
from tickets.folders.models import Change, Revision
from tickets.folders.revisions import taken_together
from tickets.gateway.ledger import spending
from tickets.lifecycle.card import say, title_of
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.people import followers
from tickets.lifecycle.states import RETRIABLE, State

MAX_FILES_SHOWN = 30


def post_result(ticket: Ticket) -> Message:
    round = ticket.round
    spent = spending(round.id)
    changes = sorted(changes_of(ticket), key=lambda change: (len(change.path), change.path))
    files = [_file(ticket, change) for change in changes[:MAX_FILES_SHOWN]]
    ran = round.started_at is not None
    data = {
        "ticket": ticket.id,
        "state": ticket.state,
        "title": title_of(ticket),
        "report_html": markdown.render(round.report).html,
        "no_changes": ran and ticket.writes and not files and not ticket.changed_large_files,
        "files": files,
        "more_files": len(changes) - len(files),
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


def changes_of(ticket: Ticket) -> list[Change]:
    """What its runs have done since it was last done, taken together."""
    done = ticket.rounds.filter(ended_as=State.DONE, number__lt=ticket.round.number)
    since = done.order_by("number").values_list("ended_at", flat=True).last() or ticket.created_at
    standing = ticket.revisions.filter(kind=Revision.Kind.RUN, undone_by=None)
    return taken_together(standing.filter(made_at__gte=since))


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


def _file(ticket: Ticket, change: Change) -> dict[str, Any]:
    name = PurePosixPath(change.path).name
    url = change.blob and reverse("saved_file", args=[ticket.channel_id, change.blob, name])
    return {"path": change.path, "change": change.kind, "size": change.size, "url": url}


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
