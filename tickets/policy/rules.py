"""The rules that hold in one channel: its own, laid over its workspace's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from channels_app.accounts.models import Member
from channels_app.compiled import Select
from channels_app.rooms.models import Channel
from tickets.policy.models import ChannelPolicy, Delegators, WorkspacePolicy

_ROLES: dict[str, set[str]] = {
    Delegators.ADMINS: {Member.Role.ADMIN},
    Delegators.MEMBERS: {Member.Role.ADMIN, Member.Role.MEMBER},
    Delegators.EVERYONE: set(Member.Role),
}


def paused_workspaces() -> QuerySet[WorkspacePolicy, Any]:
    return WorkspacePolicy.objects.filter(paused=True).values("workspace")


def workspace_policy(workspace_id: int) -> WorkspacePolicy:
    saved = _workspace_policy(workspace_id=workspace_id)
    return saved[0] if saved else WorkspacePolicy(workspace_id=workspace_id)


@Select
def _workspace_policy(*, workspace_id: int) -> QuerySet[WorkspacePolicy]:
    return WorkspacePolicy.objects.filter(workspace_id=workspace_id)


@Select
def _channel_policy(*, channel_id: int) -> QuerySet[ChannelPolicy]:
    return ChannelPolicy.objects.filter(channel_id=channel_id)


@dataclass
class Rules:
    of: Channel

    @cached_property
    def workspace(self) -> WorkspacePolicy:
        return workspace_policy(self.of.workspace_id)

    @cached_property
    def channel(self) -> ChannelPolicy:
        saved = _channel_policy(channel_id=self.of.id)
        return saved[0] if saved else ChannelPolicy(channel_id=self.of.id)

    @property
    def reasoning(self) -> str:
        return self.channel.reasoning or self.workspace.reasoning

    def may_delegate(self, member: Member) -> bool:
        """Whether this person may start, steer, stop and approve the agent's work here."""
        allowed = _ROLES[self.channel.delegators or self.workspace.delegators]
        return member.is_active and not member.is_bot and member.role in allowed

    def web_is_open(self, opened_for_task: bool) -> bool:
        asks = self.workspace.web == WorkspacePolicy.Web.ASK
        return asks and (opened_for_task or self.channel.web_open)

    def lists_host(self, host: str) -> bool:
        if self.workspace.web != WorkspacePolicy.Web.HOSTS:
            return False
        name = "." + host.lower().rstrip(".")
        return any(name.endswith(f".{listed}") for listed in self.workspace.web_hosts.split())
