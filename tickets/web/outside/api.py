"""Proposals, a channel's repository, its policy for outside writes and its webhooks."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts.access import access_member
from channels_app.api.bodies import body_of
from channels_app.rooms.models import Channel
from tickets.github import connecting
from tickets.github.models import Repository
from tickets.intake.github.fetching import take_theirs
from tickets.proposals import steering
from tickets.proposals.kinds import KINDS, Mode, rule_for, write_policy
from tickets.proposals.models import Proposal, Webhook, WritePolicy
from tickets.proposals.webhooks import add_webhook, remove_webhook
from tickets.web.api.filters import narrowed


def _administered(request: Request, channel_id: int) -> Channel:
    return connecting.administered_channel(access_member(request), channel_id)


class ProposalSerializer(serializers.ModelSerializer[Proposal]):
    id = serializers.CharField(source="name")
    channel = serializers.IntegerField(source="ticket.channel_id")

    class Meta:
        model = Proposal
        fields = [
            *("id", "channel", "ticket", "own", "type", "payload", "depends_on", "outgoing"),
            *("state", "reason", "detail", "decision", "url", "number", "created_at"),
        ]


class ProposalFilter(serializers.Serializer[None]):
    channel = serializers.IntegerField(
        source="ticket__channel", required=False, min_value=0, max_value=2**62
    )
    ticket = serializers.IntegerField(required=False, min_value=0, max_value=2**62)
    state = serializers.ChoiceField(Proposal.State.choices, required=False)


@extend_schema_view(list=extend_schema(parameters=[ProposalFilter]))
class Proposals(viewsets.ReadOnlyModelViewSet[Proposal]):
    """Outside writes. One that is `waiting` is approved or rejected through its `decision`."""

    queryset = Proposal.objects.none()
    serializer_class = ProposalSerializer
    lookup_field = "name"
    lookup_value_regex = r"[a-z0-9_]+"

    def get_queryset(self) -> QuerySet[Proposal]:
        visible = steering.visible_proposals(access_member(self.request))
        return narrowed(visible.select_related("ticket"), ProposalFilter, self.request)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def retry(self, request: Request, name: str) -> Response:
        steering.retry_proposal(access_member(request), name)
        return self.retrieve(request)


class RepositorySerializer(serializers.ModelSerializer[Repository]):
    token = serializers.CharField(write_only=True, required=False)
    logins = serializers.ListField(child=serializers.CharField(), required=False)

    class Meta:
        model = Repository
        read_only_fields = [
            *("url", "account", "base_branch", "private", "fetched_commit", "polled_at", "problem")
        ]
        fields = ["name", "token", "logins", *read_only_fields]


@extend_schema(responses=RepositorySerializer)
class ChannelGitHub(APIView):
    """The channel's repository. Its token is never given back."""

    def get(self, request: Request, channel_id: int) -> Response:
        repository = get_object_or_404(Repository, channel=_administered(request, channel_id))
        return Response(RepositorySerializer(repository).data)

    @extend_schema(request=RepositorySerializer)
    def put(self, request: Request, channel_id: int) -> Response:
        _administered(request, channel_id)
        given = body_of(request, RepositorySerializer)
        connecting.connect(access_member(request), channel_id, **given)
        return self.get(request, channel_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, channel_id: int) -> Response:
        connecting.disconnect(access_member(request), channel_id)
        return Response(status=204)


class GitHubSecretSerializer(serializers.Serializer[None]):
    secret = serializers.CharField()


class GitHubSecret(APIView):
    @extend_schema(request=None, responses=GitHubSecretSerializer)
    def post(self, request: Request, channel_id: int) -> Response:
        """A new secret for GitHub's webhook, shown this once."""
        secret = connecting.renew_webhook_secret(access_member(request), channel_id)
        return Response({"secret": secret})


class TakeTheirs(APIView):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, card_id: int) -> Response:
        """Replace the files that this `github_fetch` card lists as kept with GitHub's."""
        take_theirs(access_member(request), card_id)
        return Response(status=202)


class WriteRuleSerializer(serializers.Serializer[None]):
    mode = serializers.ChoiceField(Mode.choices, required=False)
    cap = serializers.IntegerField(required=False, min_value=1, max_value=steering.MAX_CAP)


class WritePolicySerializer(serializers.ModelSerializer[WritePolicy]):
    rules = serializers.DictField(child=WriteRuleSerializer(), required=False)

    class Meta:
        model = WritePolicy
        exclude = ["channel"]


class ChannelWritePolicy(generics.RetrieveUpdateAPIView[WritePolicy]):
    serializer_class = WritePolicySerializer
    http_method_names = ["get", "patch"]

    def get_object(self) -> WritePolicy:
        policy = write_policy(_administered(self.request, self.kwargs["channel_id"]).id)
        policy.rules = {name: rule_for(policy, name) for name in KINDS}
        return policy

    def perform_update(self, serializer: serializers.BaseSerializer[Any]) -> None:
        member, channel_id = access_member(self.request), self.kwargs["channel_id"]
        steering.change_write_policy(member, channel_id, **serializer.validated_data)
        serializer.instance = self.get_object()


class WebhookSerializer(serializers.ModelSerializer[Webhook]):
    url = serializers.CharField(write_only=True, max_length=2000)

    class Meta:
        model = Webhook
        fields = ["id", "name", "purpose", "url", "host"]
        read_only_fields = ["host"]


class NewWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(read_only=True)

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class Webhooks(generics.ListAPIView[Webhook]):
    queryset = Webhook.objects.none()
    serializer_class = WebhookSerializer

    def get_queryset(self) -> QuerySet[Webhook]:
        return Webhook.objects.filter(
            channel=_administered(self.request, self.kwargs["channel_id"])
        )

    @extend_schema(responses={201: NewWebhookSerializer})
    def post(self, request: Request, channel_id: int) -> Response:
        """The answer holds its signing secret, this once."""
        _administered(request, channel_id)
        given = body_of(request, WebhookSerializer)
        webhook, secret = add_webhook(access_member(request), channel_id, **given)
        return Response({**WebhookSerializer(webhook).data, "secret": secret}, status=201)


class OneWebhook(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, channel_id: int, webhook_id: int) -> Response:
        remove_webhook(access_member(request), channel_id, webhook_id)
        return Response(status=204)
