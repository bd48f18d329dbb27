from django.urls import reverse
from django.utils.translation import gettext as _

from channels_app.accounts.access import agent_of
from channels_app.accounts.models import Member
from channels_app.messages.actions import post_message
from channels_app.push.actions import notify
from channels_app.rooms.access import people_in
from tickets.github.models import Repository
from tickets.leases.rules import channel_locked


def tell_problem(repository: Repository, problem: str, occasion: object) -> None:
    """To the channel and its admins, once for each occasion."""
    channel, once = repository.channel, f"github-{repository.id}-{occasion}"
    agent = agent_of(channel.workspace_id)
    text = _("I cannot follow %(name)s on GitHub.") % {"name": repository.name}
    data = {
        "repository": repository.name,
        "problem": problem,
        "settings_url": reverse("channel_github", args=[channel.id]),
    }
    with channel_locked(channel.id):
        if not channel.messages.filter(author=agent, client_id=once).exists():
            card = post_message(
                agent, channel, text, kind="github_problem", data=data, client_id=once
            )
            notify(card, people_in(channel).filter(role=Member.Role.ADMIN), "failure")
