"""Decisions, overheard work and the agent's rules, through REST."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from channels_app.accounts.access import access_admin, access_member
from channels_app.api.bodies import body_of
from channels_app.rooms.access import access_channel
from tickets.decisions.models import Decision
from tickets.planning.models import Observation
from tickets.policy.models import ChannelPolicy, WorkspacePolicy
from tickets.policy.rules import Rules, workspace_policy
from tickets.steering import observations
from tickets.steering.decisions import Answer, answer_decision, visible_decisions
from tickets.steering.settings import change_channel_policy, change_workspace_policy
from tickets.web.api.filters import narrowed


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    class Meta:
        model = Decision
        fields = ["id", "ticket", "card", "kind", "payload", "state", "answer", "answered_by"]


class DecisionFilter(serializers.Serializer[None]):
    ticket = serializers.IntegerField(required=False, min_value=0, max_value=2**62)
    state = serializers.ChoiceField(Decision.State.choices, required=False)


class AnswerSerializer(serializers.Serializer[Answer]):
    choice = serializers.CharField(
        help_text="A question takes any text. A plan or a proposal: approve or reject. "
        "The web: task, channel or refuse."
    )
    steps = serializers.ListField(child=serializers.CharField(), required=False)
    criteria = serializers.ListField(child=serializers.CharField(), required=False)


@extend_schema_view(list=extend_schema(parameters=[DecisionFilter]))
class Decisions(viewsets.ReadOnlyModelViewSet[Decision]):
    queryset = Decision.objects.none()
    serializer_class = DecisionSerializer

    def get_queryset(self) -> QuerySet[Decision]:
        return narrowed(
            visible_decisions(access_member(self.request)), DecisionFilter, self.request
        )

    @extend_schema(request=AnswerSerializer)
    @action(methods=["post"], detail=True)
    def answer(self, request: Request, pk: str) -> Response:
        decision = self.get_object()
        answer = Answer(**body_of(request, AnswerSerializer))
        answer_decision(access_member(request), decision.id, answer)
        return self.retrieve(request)


class ObservationSerializer(serializers.ModelSerializer[Observation]):
    channel = serializers.IntegerField(source="ticket.channel_id")
    message = serializers.IntegerField(source="ticket.message_id")

    class Meta:
        model = Observation
        fields = ["id", "ticket", "channel", "message", "plan", "state"]


class Observations(viewsets.ReadOnlyModelViewSet[Observation]):
    queryset = Observation.objects.none()
    serializer_class = ObservationSerializer

    def get_queryset(self) -> QuerySet[Observation]:
        return observations.visible_observations(access_member(self.request)).select_related(
            "ticket"
        )

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def start(self, request: Request, pk: str) -> Response:
        observations.start_observed(access_member(request), self.get_object().id)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def dismiss(self, request: Request, pk: str) -> Response:
        observations.dismiss_observed(access_member(request), self.get_object().id)
        return self.retrieve(request)


class WorkspacePolicySerializer(serializers.ModelSerializer[WorkspacePolicy]):
    class Meta:
        model = WorkspacePolicy
        exclude = ["workspace"]


class ChannelPolicySerializer(serializers.ModelSerializer[ChannelPolicy]):
    class Meta:
        model = ChannelPolicy
        exclude = ["channel"]


class AgentSettings(generics.RetrieveUpdateAPIView[WorkspacePolicy]):
    serializer_class = WorkspacePolicySerializer
    http_method_names = ["get", "patch"]

    def get_object(self) -> WorkspacePolicy:
        return workspace_policy(access_admin(self.request).workspace_id)

    def perform_update(self, serializer: serializers.BaseSerializer[Any]) -> None:
        change_workspace_policy(access_admin(self.request), **serializer.validated_data)
        serializer.instance = self.get_object()


class ChannelAgent(generics.RetrieveUpdateAPIView[ChannelPolicy]):
    serializer_class = ChannelPolicySerializer
    http_method_names = ["get", "patch"]

    def get_object(self) -> ChannelPolicy:
        return Rules(access_channel(access_member(self.request), self.kwargs["channel_id"])).channel

    def perform_update(self, serializer: serializers.BaseSerializer[Any]) -> None:
        member = access_member(self.request)
        change_channel_policy(member, self.kwargs["channel_id"], **serializer.validated_data)
        serializer.instance = self.get_object()
