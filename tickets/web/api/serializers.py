from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from tickets.failures import Failure
from tickets.judges.models import Judgement
from tickets.lifecycle.models import Step, Ticket
from tickets.lifecycle.states import WaitingFor
from tickets.runs.models import Run


class StepSerializer(serializers.ModelSerializer[Step]):
    class Meta:
        model = Step
        fields = ["number", "title", "state", "started_at", "ended_at"]


class RunSerializer(serializers.ModelSerializer[Run]):
    class Meta:
        model = Run
        fields = ["id", "cause", "engine", "created_at", "closed_at", "ending"]


class JudgementSerializer(serializers.ModelSerializer[Judgement]):
    class Meta:
        model = Judgement
        fields = ["outcome", "line", "asked_at"]


class FailureSerializer(serializers.Serializer[dict[str, str]]):
    code = serializers.ChoiceField(Failure.values)
    message = serializers.CharField()
    detail = serializers.CharField()
    fix = serializers.CharField()


class ChildSerializer(serializers.ModelSerializer[Ticket]):
    class Meta:
        model = Ticket
        fields = ["title", "state"]


class TicketSerializer(serializers.ModelSerializer[Ticket]):
    waiting_for = serializers.SerializerMethodField()
    steps = StepSerializer(many=True)
    runs = RunSerializer(many=True)
    children = ChildSerializer(many=True)
    checks = serializers.SerializerMethodField()
    reviews = serializers.SerializerMethodField()
    result = serializers.SerializerMethodField()
    failure = serializers.SerializerMethodField()

    class Meta:
        model = Ticket
        fields = [
            *("id", "channel", "message", "thread", "title", "state", "waiting_for", "place"),
            *("steps", "criteria", "runs", "checks", "reviews", "result", "failure"),
            *("requester", "writes", "children"),
        ]

    @extend_schema_field(serializers.ChoiceField(WaitingFor.values, allow_null=True))
    def get_waiting_for(self, ticket: Ticket) -> str | None:
        return ticket.waiting_for or None

    @extend_schema_field(JudgementSerializer(many=True))
    def get_checks(self, ticket: Ticket) -> Any:
        return _calls_of(ticket, Judgement.Judge.SUPERVISOR)

    @extend_schema_field(JudgementSerializer(many=True))
    def get_reviews(self, ticket: Ticket) -> Any:
        return _calls_of(ticket, Judgement.Judge.REVIEWER)

    def get_result(self, ticket: Ticket) -> str | None:
        return ticket.round.result.text if ticket.round.result else None

    @extend_schema_field(FailureSerializer(allow_null=True))
    def get_failure(self, ticket: Ticket) -> dict[str, str] | None:
        round = ticket.round
        if not round.failure:
            return None
        return {
            "code": round.failure,
            "message": str(Failure(round.failure).label),
            "detail": round.failure_detail,
            "fix": round.failure_fix,
        }


def _calls_of(ticket: Ticket, judge: Judgement.Judge) -> Any:
    calls = [each for each in ticket.judgements.all() if each.judge == judge]
    return JudgementSerializer(calls, many=True).data
