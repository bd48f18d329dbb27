"""Prometheus figures. They are read from the database, so any server gives the same."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from axit.serving.presence import seconds_since_sweep
from channels_app import disk
from channels_app.accounts.credentials import user_with_token
from channels_app.accounts.models import Member
from tickets.gateway.models import ModelCall
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.states import State, WaitingFor
from tickets.runs.models import Run, RunnerHost


def metrics(request: HttpRequest) -> HttpResponse:
    if not _may_read(request.headers.get("Authorization", "").partition(" ")[2]):
        advice = "Send the data folder's secrets/metrics as `Authorization: Bearer …`.\n"
        return HttpResponse(advice, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Figures()), CONTENT_TYPE_LATEST)


def _may_read(token: str) -> bool:
    if constant_time_compare(token, settings.METRICS_TOKEN):
        return True
    user = user_with_token(token)
    return bool(user) and any(
        each.is_admin for each in Member.objects.filter(user=user, is_active=True)
    )


class Figures(Collector):
    def collect(self) -> Iterator[Metric]:
        now = timezone.now()
        tickets = Ticket.objects.filter(listed=True)
        states = dict.fromkeys(State.values, 0) | _counts(tickets, "state")
        yield _gauge("tickets", "Tickets by state", "state", states.items())
        waiting = tickets.exclude(waiting_for="")
        reasons = dict.fromkeys(WaitingFor.values, 0) | _counts(waiting, "waiting_for")
        yield _gauge("tickets_waiting", "Tickets by what they wait for", "reason", reasons.items())
        oldest = Round.objects.filter(ended_at=None).aggregate(at=Min("opened_at"))["at"] or now
        age = (now - oldest).total_seconds()
        yield GaugeMetricFamily("axit_oldest_open_ticket_seconds", "Since it was opened", age)

        hosts = dict(RunnerHost.objects.values_list("name", "seen_at"))
        runs = dict.fromkeys(hosts, 0) | _counts(Run.objects.open(), "host")
        yield _gauge("runs_open", "Open runs", "runner", runs.items())
        ages = ((name, (now - seen).total_seconds()) for name, seen in hosts.items())
        yield _gauge("runner_silence_seconds", "Since a runner was last seen", "runner", ages)
        endings = _counts(Run.objects.exclude(closed_at=None), "ending")
        yield _counter("runs_closed", "Closed runs", "ending", endings.items())

        sums = {
            "calls": Count("id"),
            "input_tokens": Sum("input_tokens"),
            "output_tokens": Sum("output_tokens"),
            "cost_dollars": Sum("cost", default=0),
        }
        roles = list(
            ModelCall.objects.values_list("role").annotate(
                **{f"all_{name}": each for name, each in sums.items()}
            )
        )
        for column, name in enumerate(sums, 1):
            values = ((row[0], row[column]) for row in roles)
            yield _counter(f"model_{name}", f"The model's {name}", "role", values)

        gap, free = seconds_since_sweep(), disk.free_bytes()
        yield GaugeMetricFamily("axit_sweep_silence_seconds", "Since jobs last swept", gap)
        yield GaugeMetricFamily("axit_disk_free_bytes", "Free in the data folder", free)


def _counts(rows: Any, field: str) -> dict[str, int]:
    return dict(rows.order_by().values_list(field).annotate(Count("id")))


def _gauge(name: str, meaning: str, label: str, values: Iterable[tuple[str, Any]]) -> Metric:
    return _filled(GaugeMetricFamily(f"axit_{name}", meaning, labels=[label]), values)


def _counter(name: str, meaning: str, label: str, values: Iterable[tuple[str, Any]]) -> Metric:
    return _filled(CounterMetricFamily(f"axit_{name}", meaning, labels=[label]), values)


def _filled(
    family: GaugeMetricFamily | CounterMetricFamily, values: Iterable[tuple[str, Any]]
) -> Metric:
    for key, value in values:
        family.add_metric([key], float(value))
    return family
