from django.apps import AppConfig
from django.db.models.signals import post_delete


class TicketsConfig(AppConfig):
    name = "tickets"

    def ready(self) -> None:
        from channels_app.accounts.signals import administered, deactivated
        from channels_app.messages.signals import message_deleted, message_posted
        from tickets.automation.github_events import take_github_event
        from tickets.github.signals import event_stored
        from tickets.insights.audit import record_administration
        from tickets.intake.github.answering import answer_on_github
        from tickets.intake.triggers import forget_message, take_message
        from tickets.retention import forget_attachment
        from tickets.steering.leavers import stop_tickets_of

        message_posted.connect(take_message)
        message_posted.connect(answer_on_github)
        message_deleted.connect(forget_message)
        post_delete.connect(forget_attachment, "channels_app.Attachment")
        administered.connect(record_administration)
        deactivated.connect(stop_tickets_of)
        event_stored.connect(take_github_event)
