from channels_app.messages.models import Message
from tickets.decisions.models import Decision
from tickets.lifecycle.deciding import close_decision, open_decisions
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.outsiders import outside_author, outside_name
from tickets.lifecycle.replies import add_reply
from tickets.lifecycle.waiting import reconsider
from tickets.rows import change
from tickets.text import storable


def pass_on(ticket: Ticket, message: Message, steers: bool) -> None:
    """Give a person's message to a ticket. One that steers answers its questions and wakes it."""
    add_reply(ticket, message, steers)
    if steers:
        for question in open_decisions(ticket).filter(kind=Decision.Kind.QUESTION):
            answer = {"choice": storable(message.text, 500)}
            if login := outside_author(message):
                close_decision(question, None, answer | {"by": outside_name(login)})
            else:
                close_decision(question, message.author, answer)
        change(ticket, urgent=True)
        reconsider(ticket)
