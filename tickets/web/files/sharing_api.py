"""Links for people with no account, over REST."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts.access import access_member
from channels_app.api.bodies import body_of
from tickets.lifecycle.access import access_ticket
from tickets.sharing import actions as sharing
from tickets.sharing.models import Share
from tickets.web.files import shapes
from tickets.web.files.sharing import MAX_LINKS_SHOWN


class TicketShares(generics.ListAPIView[Share]):
    """A ticket's links that have neither expired nor been revoked."""

    serializer_class = shapes.ShareSerializer
    queryset = Share.objects.none()

    def get_queryset(self) -> QuerySet[Share]:
        member = access_member(self.request)
        ticket = access_ticket(member, self.kwargs["ticket_id"])
        return sharing.shares_for(member).filter(round__ticket=ticket)

    @extend_schema(request=shapes.NewShareSerializer, responses={201: shapes.ShareSerializer})
    def post(self, request: Request, ticket_id: int) -> Response:
        """Make a link to the ticket's result, for people with no account.

        It leaves out the files that the ticket's other links do.
        """
        member = access_member(request)
        round = access_ticket(member, ticket_id).round
        days = body_of(request, shapes.NewShareSerializer)["days"]
        withheld = sharing.withheld_by(self.get_queryset()[:MAX_LINKS_SHOWN])
        share = sharing.share_result(member, round.id, days, without=withheld)
        return Response(self.get_serializer(share).data, 201)


class OneShare(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, share_id: int) -> Response:
        """Revoke a link."""
        sharing.revoke_share(access_member(request), share_id)
        return Response(status=204)
