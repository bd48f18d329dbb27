"""Automations through REST, and the address that webhooks are sent to."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers, status, views, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from channels_app.accounts.access import access_member
from tickets.automation import actions, schedules, webhooks
from tickets.automation.again import draft_from
from tickets.automation.models import Automation
from tickets.lifecycle.context import MAX_SENT_FILES
from tickets.web.api.filters import narrowed
from tickets.web.automation.automations import webhook_of
from tickets.web.automation.bodies import ID, METHODS, InChannel, StartedSerializer, changes_in
from tickets.web.automation.forms import AUTOMATION_FIELDS


class AutomationWebhookSerializer(serializers.Serializer[None]):
    url = serializers.URLField()
    secret = serializers.CharField(allow_null=True, help_text="Only its owner is told.")


class AutomationSerializer(serializers.ModelSerializer[Automation]):
    channel = serializers.IntegerField(source="channel_id", help_text="Never changes.", **ID)
    files = serializers.ListField(
        child=serializers.IntegerField(**ID),
        required=False,
        max_length=MAX_SENT_FILES,
        help_text="Ids of attachments in its channel.",
    )
    next_times = serializers.SerializerMethodField()
    webhook = serializers.SerializerMethodField()

    class Meta:
        model = Automation
        fields = [
            "id",
            "channel",
            "owner",
            *AUTOMATION_FIELDS,
            "files",
            "paused",
            "next_times",
            "webhook",
        ]
        read_only_fields = ["owner", "paused"]

    def get_next_times(self, automation: Automation) -> list[datetime]:
        return schedules.upcoming(automation)

    @extend_schema_field(AutomationWebhookSerializer(allow_null=True))
    def get_webhook(self, automation: Automation) -> object:
        return webhook_of(self.context["request"], automation)


@extend_schema_view(list=extend_schema(parameters=[InChannel]))
class Automations(viewsets.ModelViewSet[Automation]):
    queryset = Automation.objects.none()
    serializer_class = AutomationSerializer
    http_method_names = METHODS

    def get_queryset(self) -> QuerySet[Automation]:
        visible = actions.visible_automations(access_member(self.request))
        return narrowed(visible, InChannel, self.request)

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        member = access_member(self.request)
        serializer.instance = actions.create_automation(member, **serializer.validated_data)

    def perform_update(self, serializer: Any) -> None:
        member = access_member(self.request)
        actions.change_automation(member, serializer.instance.id, **changes_in(serializer))
        serializer.instance.refresh_from_db()

    def perform_destroy(self, instance: Automation) -> None:
        actions.delete_automation(access_member(self.request), instance.id)

    @extend_schema(request=None, responses={201: StartedSerializer})
    @action(methods=["post"], detail=True)
    def run(self, request: Request, pk: str) -> Response:
        ticket = actions.run_automation(access_member(request), self.get_object().id)
        return Response(StartedSerializer(ticket).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def pause(self, request: Request, pk: str) -> Response:
        actions.pause_automation(access_member(request), self.get_object().id)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        actions.resume_automation(access_member(request), self.get_object().id)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True, url_path="replace-secret")
    def replace_secret(self, request: Request, pk: str) -> Response:
        actions.replace_secret(access_member(request), self.get_object().id)
        return self.retrieve(request)


class AutomationDraftSerializer(serializers.ModelSerializer[Any]):
    channel = serializers.IntegerField()
    files = serializers.ListField(child=serializers.IntegerField())

    class Meta:
        model = Automation
        fields = ["channel", "name", "request", "workflow", "files", "repeat"]


class Again(views.APIView):
    @extend_schema(responses=AutomationDraftSerializer)
    def get(self, request: Request, ticket_id: int) -> Response:
        """A finished ticket, with its corrections, as a body to post to `automations/`."""
        return Response(draft_from(access_member(request), ticket_id))


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, automation_id: int) -> JsonResponse:
    body = request.read(webhooks.MAX_BODY_BYTES + 1)
    outcome, detail = webhooks.deliver(automation_id, request.headers, body)
    return JsonResponse({"detail": detail}, status=outcome)
