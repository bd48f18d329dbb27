"""Insights and the audit log through REST, as JSON and as CSV."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from channels_app.accounts.access import access_admin, access_user
from channels_app.accounts.models import Member
from channels_app.api.bodies import query_of
from tickets.insights import spreadsheets
from tickets.insights.audit import AuditEntry, audit_log, entries
from tickets.insights.events import Kind
from tickets.insights.period import Period, period_of
from tickets.insights.report import Report, report_for
from tickets.lifecycle.models import History

_CSV = {(200, "text/csv"): OpenApiTypes.STR}


class PeriodFilter(serializers.Serializer[None]):
    first = serializers.DateField(required=False, help_text="By default 29 days before `last`.")
    last = serializers.DateField(required=False, help_text="By default today, in your time zone.")


class AuditFilter(PeriodFilter):
    person = serializers.IntegerField(required=False, min_value=1, max_value=2**62)
    channel = serializers.IntegerField(required=False, min_value=1, max_value=2**62)
    kind = serializers.ChoiceField(Kind.choices, required=False)


class ReportSerializer(DataclassSerializer[Report]):
    class Meta:
        dataclass = Report


class AuditEntrySerializer(DataclassSerializer[AuditEntry]):
    class Meta:
        dataclass = AuditEntry


class Insights(views.APIView):
    @extend_schema(parameters=[PeriodFilter], responses=ReportSerializer)
    def get(self, request: Request) -> Response:
        admin, period, _filters = _asked(request, PeriodFilter)
        return Response(ReportSerializer(report_for(admin, period)).data)


class InsightsCsv(views.APIView):
    @extend_schema(parameters=[PeriodFilter], responses=_CSV)
    def get(self, request: Request) -> HttpResponse:
        admin, period, _filters = _asked(request, PeriodFilter)
        return _download("insights", period, spreadsheets.report_rows(report_for(admin, period)))


class AuditLog(generics.ListAPIView[Any]):
    queryset = History.objects.none()
    serializer_class = AuditEntrySerializer
    ordering = "-id"

    @extend_schema(parameters=[AuditFilter])
    def get(self, request: Request) -> Response:
        admin, period, filters = _asked(request, AuditFilter)
        page = self.paginate_queryset(audit_log(admin, period, **filters)) or []
        shown = self.get_serializer(entries(admin, period, page), many=True)
        return self.get_paginated_response(shown.data)


class AuditLogCsv(views.APIView):
    @extend_schema(parameters=[AuditFilter], responses=_CSV)
    def get(self, request: Request) -> HttpResponse:
        admin, period, filters = _asked(request, AuditFilter)
        rows = audit_log(admin, period, **filters).iterator()
        return _download("audit", period, spreadsheets.audit_rows(entries(admin, period, rows)))


def _asked(request: Request, shape: type[PeriodFilter]) -> tuple[Member, Period, dict[str, Any]]:
    admin, filters = access_admin(request), query_of(request, shape)
    days = filters.pop("first", None), filters.pop("last", None)
    return admin, period_of(access_user(request).zone, *days), filters


def _download(name: str, period: Period, rows: Iterable[spreadsheets.Row]) -> HttpResponse:
    disposition = content_disposition_header(True, f"axit-{name}-{period.first}-{period.last}.csv")
    return HttpResponse(
        spreadsheets.as_csv(rows),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
