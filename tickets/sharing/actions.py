from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from tickets.folders.kinds import Kind, is_hidden, kind_of
from tickets.lifecycle.access import visible_tickets
from tickets.lifecycle.delivery import delivery_of, paths_so_far
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Round
from tickets.lifecycle.moves import ticket_locked
from tickets.previews.assets import assets_of
from tickets.previews.sources import Only, Source, source_at
from tickets.rows import change
from tickets.sharing.models import Share

DEFAULT_DAYS = 7
MAX_DAYS = 90
MAX_PAGES_FOLLOWED = 5


def share_result(
    actor: Member, round_id: int, days: int = DEFAULT_DAYS, without: Collection[str] = ()
) -> Share:
    round = access_result(actor, round_id)
    require_sharer(actor, round)
    if not 1 <= days <= MAX_DAYS:
        raise ValidationError(_("A link can last from 1 to %(days)s days.") % {"days": MAX_DAYS})
    content, expires_at = _content(round, without), timezone.now() + timedelta(days=days)
    with ticket_locked(round.ticket_id, round.ticket.channel_id) as ticket:
        share = Share.objects.create(**content, made_by=actor, expires_at=expires_at)
        note(ticket, "shared", actor=actor, share=share.id, days=days)
    return share


def update_share(
    actor: Member, share_id: int, round_id: int, without: Collection[str] = ()
) -> None:
    """A link that has been sent out shows another result of its task from now on."""
    round = access_result(actor, round_id)
    require_sharer(actor, round)
    content = _content(round, without)
    with ticket_locked(round.ticket_id, round.ticket.channel_id) as ticket:
        share = get_object_or_404(Share.objects.unexpired(), id=share_id, round__ticket=ticket)
        change(share, **content, made_by=actor)
        days = (share.expires_at - timezone.now()).days + 1
        note(ticket, "shared", actor=actor, share=share.id, days=days)


def revoke_share(actor: Member, share_id: int) -> None:
    share = get_object_or_404(Share, id=share_id, round__ticket__in=visible_tickets(actor))
    with ticket_locked(share.round.ticket_id, share.round.ticket.channel_id) as ticket:
        if actor != share.made_by and not ticket.rules.may_delegate(actor):
            raise PermissionDenied(_("You may not share results here. Ask someone who may."))
        if not share.revoked_at:
            change(share, revoked_at=timezone.now())
            note(ticket, "share_revoked", actor=actor, share=share.id)


def require_sharer(actor: Member, round: Round) -> None:
    if not round.ticket.rules.workspace.sharing:
        raise PermissionDenied(_("An admin has switched off links for people with no account."))
    if not round.ticket.rules.may_delegate(actor):
        raise PermissionDenied(_("You may not share results here. Ask someone who may."))


def access_result(member: Member, round_id: int) -> Round:
    posted = Round.objects.filter(result__isnull=False, result__deleted_at=None)
    return get_object_or_404(posted, id=round_id, ticket__in=visible_tickets(member))


def shares_for(member: Member) -> QuerySet[Share]:
    """A link is as good as its content, so whoever may read the result may see it."""
    shares = Share.objects.unexpired().filter(round__ticket__in=visible_tickets(member))
    return shares.select_related("made_by__user", "round__ticket").order_by("-id")


def paths_to_share(round: Round, without: Collection[str] = ()) -> list[str]:
    """The task's files as of this result, and what its pages need."""
    delivery = delivery_of(round)
    paths = [path for path in paths_so_far(round, delivery) if not is_hidden(path)]
    if not paths:
        return []
    source = source_at(round.ticket.channel_id, delivery.version)
    present = set(source.paths())
    if not present:
        raise ValidationError(_("This is older than the history that is kept."))
    paths = [path for path in paths if path in present]
    # Chosen before any is left out, so that leaving one out can add nothing.
    pages = [path for path in paths if kind_of(path) == Kind.PAGE][:MAX_PAGES_FOLLOWED]
    needs = [assets_of(source, page) for page in pages if page not in without]
    needed = (path for path in present - set(paths) if any(each.allow(path) for each in needs))
    return [path for path in (*paths, *sorted(needed)) if path not in without]


def withheld_by(shares: Iterable[Share]) -> set[str]:
    """The files that the makers of these links chose to leave out."""
    withheld: set[str] = set()
    for share in shares:
        withheld |= set(paths_to_share(share.round)) - set(share.paths)
    return withheld


def open_share(key: str) -> tuple[Share, Source]:
    """A link also ends with its maker's membership, and with the result's message."""
    standing = Share.objects.unexpired().filter(
        made_by__is_active=True, round__result__isnull=False, round__result__deleted_at=None
    )
    share = get_object_or_404(standing.select_related("round__ticket__channel"), key=key)
    ticket = share.round.ticket
    if not ticket.rules.workspace.sharing:
        raise Http404
    return share, Only(source_at(ticket.channel_id, share.version or "c0"), share.paths)


def _content(round: Round, without: Collection[str]) -> dict[str, Any]:
    delivery = delivery_of(round)
    return {
        "round": round,
        "version": delivery.version,
        "checkpoint_id": delivery.checkpoint_id,
        "paths": paths_to_share(round, without),
    }
