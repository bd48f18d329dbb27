"""A workshop or a class in one step: each team gets private work channels and a link into them."""

from collections.abc import Collection, Sequence
from string import ascii_uppercase

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from channels_app.accounts.access import require_admin
from channels_app.accounts.invites import DEFAULT_DAYS, channels_to_offer, create_invite
from channels_app.accounts.models import Invite, Member, Workspace
from channels_app.rooms.actions import create_channel
from channels_app.rooms.models import Channel

MAX_TEAMS = 50
MAX_NAME_LENGTH = 60


@transaction.atomic
def set_up_teams(
    actor: Member,
    teams: Sequence[str],
    channels_each: int,
    channels: Collection[int] = (),
    days: int = DEFAULT_DAYS,
) -> list[Invite]:
    """Every team also joins `channels`. The admin is in all of them, and so sees all the work."""
    require_admin(actor)
    if not 1 <= len(teams) <= MAX_TEAMS or max(map(len, teams)) > MAX_NAME_LENGTH:
        reason = _("Name 1 to %(teams)s teams, each in %(length)s characters at most.")
        raise ValidationError({"teams": reason % {"teams": MAX_TEAMS, "length": MAX_NAME_LENGTH}})
    # One at a time, or a form that is sent twice could make every team twice.
    Workspace.objects.select_for_update(no_key=True).get(id=actor.workspace_id)
    letters = ascii_uppercase[:channels_each]
    endings = [f"-{letter}" for letter in letters] if len(letters) > 1 else [""]
    invites = []
    for team in teams:
        own = [_create_team_channel(actor, team + ending).id for ending in endings]
        invites.append(create_invite(actor, Member.Role.MEMBER, days, [*own, *channels]))
    return invites


def _create_team_channel(actor: Member, name: str) -> Channel:
    """Private names may repeat, but the admin could not tell two such teams apart."""
    channel = create_channel(actor, name, Channel.Kind.WORK, private=True)
    if channels_to_offer(actor).filter(name__iexact=channel.name).count() > 1:
        reason = _("#%(name)s would be there twice. Give that team another name.")
        raise ValidationError({"teams": reason % {"name": channel.name}})
    return channel
