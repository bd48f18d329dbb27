from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from channels_app.accounts.access import access_member
from channels_app.rooms.access import access_channel
from tickets.judges.models import Judgement
from tickets.lifecycle.access import visible_tickets
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.states import State
from tickets.runs.models import Run
from tickets.steering.tickets import move_to_front, retry_ticket, stop_ticket
from tickets.web.api.filters import narrowed
from tickets.web.api.serializers import TicketSerializer


class TicketFilter(serializers.Serializer[None]):
    channel = serializers.IntegerField(required=False, min_value=0, max_value=2**62)
    requester = serializers.IntegerField(required=False, min_value=0, max_value=2**62)
    state = serializers.ChoiceField(State.choices, required=False)


@extend_schema_view(list=extend_schema(parameters=[TicketFilter]))
class Tickets(viewsets.ReadOnlyModelViewSet[Ticket]):
    queryset = Ticket.objects.none()
    serializer_class = TicketSerializer

    def get_queryset(self) -> QuerySet[Ticket]:
        member = access_member(self.request)
        tickets = narrowed(visible_tickets(member), TicketFilter, self.request)
        if channel := self.request.query_params.get("channel"):
            access_channel(member, serializers.IntegerField().to_internal_value(channel))
        runs = Prefetch("runs", Run.objects.order_by("id").defer("ending_text"))
        calls = Prefetch("judgements", Judgement.objects.defer("material"))
        return tickets.prefetch_related("steps", runs, calls, "rounds__result", "children")

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def stop(self, request: Request, pk: str) -> Response:
        stop_ticket(access_member(request), self.get_object().id)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        retry_ticket(access_member(request), self.get_object().id)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    def front(self, request: Request, pk: str) -> Response:
        move_to_front(access_member(request), self.get_object().id)
        return self.retrieve(request)
