"""Workflows through REST."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from channels_app.accounts.access import access_member
from channels_app.api.bodies import body_of
from tickets.automation import workflows
from tickets.automation.catalogue import built_in_workflows
from tickets.automation.launching import start_workflow
from tickets.automation.models import Workflow
from tickets.web.api.filters import narrowed
from tickets.web.automation.bodies import ID, METHODS, InChannel, StartedSerializer, changes_in
from tickets.web.automation.forms import WORKFLOW_FIELDS


class WorkflowSerializer(serializers.ModelSerializer[Workflow]):
    channel = serializers.IntegerField(
        source="channel_id", allow_null=True, help_text="Null: the catalogue. Never changes.", **ID
    )
    key = serializers.CharField(read_only=True)

    class Meta:
        model = Workflow
        fields = ["id", "key", "channel", *WORKFLOW_FIELDS]


class BuiltInSerializer(WorkflowSerializer):
    class Meta(WorkflowSerializer.Meta):
        fields = ["key", *WORKFLOW_FIELDS]


class BuiltInsSerializer(serializers.Serializer[Any]):
    results = BuiltInSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class WorkflowStartSerializer(serializers.Serializer[None]):
    channel = serializers.IntegerField(source="channel_id", **ID)
    workflow = serializers.CharField(source="key", help_text="A workflow's key.")
    input = serializers.CharField()
    web_open = serializers.BooleanField(required=False)
    client_id = serializers.CharField(required=False, max_length=64)


@extend_schema_view(list=extend_schema(parameters=[InChannel]))
class Workflows(viewsets.ModelViewSet[Workflow]):
    queryset = Workflow.objects.none()
    serializer_class = WorkflowSerializer
    http_method_names = METHODS

    def get_queryset(self) -> QuerySet[Workflow]:
        visible = workflows.visible_workflows(access_member(self.request))
        return narrowed(visible, InChannel, self.request)

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        member = access_member(self.request)
        serializer.instance = workflows.create_workflow(member, **serializer.validated_data)

    def perform_update(self, serializer: Any) -> None:
        member = access_member(self.request)
        workflows.change_workflow(member, serializer.instance.id, **changes_in(serializer))
        serializer.instance.refresh_from_db()

    def perform_destroy(self, instance: Workflow) -> None:
        workflows.delete_workflow(access_member(self.request), instance.id)

    @extend_schema(responses=BuiltInsSerializer)
    @action(detail=False, url_path="built-in")
    def built_in(self, request: Request) -> Response:
        return Response(BuiltInsSerializer({"results": built_in_workflows(), "next": None}).data)

    @extend_schema(request=WorkflowStartSerializer, responses={201: StartedSerializer})
    @action(methods=["post"], detail=False)
    def start(self, request: Request) -> Response:
        ticket = start_workflow(access_member(request), **body_of(request, WorkflowStartSerializer))
        return Response(StartedSerializer(ticket).data, status.HTTP_201_CREATED)
