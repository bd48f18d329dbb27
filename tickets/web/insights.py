"""The admins' Insights and Audit log pages."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.access import access_admin, access_user, known_members
from channels_app.accounts.models import Member
from channels_app.forms import LongSelect
from tickets.insights.audit import audit_log, entries
from tickets.insights.channels import channel_names
from tickets.insights.charts import charts_of, duration, percent
from tickets.insights.events import Kind
from tickets.insights.period import period_of
from tickets.insights.report import report_for

PAGE_LENGTH = 50
QUICK_DAYS = (1, 7, 30, 90)


class PeriodForm(forms.Form):
    first = forms.DateField(label=_("Start date"), widget=forms.DateInput({"type": "date"}))
    last = forms.DateField(label=_("End date"), widget=forms.DateInput({"type": "date"}))

    def __init__(self, request: HttpRequest) -> None:
        self.zone = access_user(request).zone
        usual = period_of(self.zone)
        days = {"first": usual.first.isoformat(), "last": usual.last.isoformat()}
        super().__init__(days | request.GET.dict())

    def clean(self) -> None:
        days = [self.cleaned_data.pop(name, None) for name in ("first", "last")]
        self.period = period_of(self.zone, *days)


class AuditForm(PeriodForm):
    person = forms.TypedChoiceField(label=_("Who"), required=False, coerce=int, widget=LongSelect)
    channel = forms.TypedChoiceField(
        label=_("Channel"), required=False, coerce=int, widget=LongSelect
    )
    kind = forms.ChoiceField(
        label=_("What"), required=False, choices=[("", _("Everything")), *Kind.choices]
    )

    def __init__(self, request: HttpRequest, admin: Member) -> None:
        super().__init__(request)
        fields: dict[str, Any] = self.fields
        people = [(each.id, each.name) for each in known_members(admin) if not each.is_bot]
        fields["person"].choices = [("", _("Everyone")), *people]
        fields["channel"].choices = [("", _("All channels")), *channel_names(admin).items()]


@login_required
def insights(request: HttpRequest) -> HttpResponse:
    admin, form = access_admin(request), PeriodForm(request)
    today = timezone.localdate(timezone=form.zone)
    quick = [(days, today - timedelta(days=days - 1), today) for days in QUICK_DAYS]
    context: dict[str, Any] = {"form": form, "quick": quick}
    if form.is_valid():
        report = report_for(admin, form.period)
        reviews = report.reviews
        context |= {
            "report": report,
            "charts": charts_of(report),
            "waiting": [
                duration(report.waiting.median_seconds),
                duration(report.waiting.p90_seconds),
            ],
            "running": [
                duration(report.running.median_seconds),
                duration(report.running.p90_seconds),
            ],
            "caught": reviews.reviewed and percent(reviews.caught / reviews.reviewed),
            "mended": reviews.rerun and percent(reviews.mended / reviews.rerun),
        }
    return render(request, "tickets/insights/insights.html", context)


@login_required
def audit_page(request: HttpRequest) -> HttpResponse:
    admin = access_admin(request)
    form = AuditForm(request, admin)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        rows = audit_log(admin, form.period, **form.cleaned_data)
        page = Paginator(rows, PAGE_LENGTH).get_page(request.GET.get("page"))
        context |= {"page": page, "entries": list(entries(admin, form.period, page))}
    with timezone.override(form.zone):
        return render(request, "tickets/insights/audit.html", context)
