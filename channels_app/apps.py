from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_out
from django.db.models.signals import post_migrate


class ChatConfig(AppConfig):
    name = "channels_app"

    def ready(self) -> None:
        from channels_app.messages import signals
        from channels_app.push.actions import notify_addressees
        from channels_app.push.devices import forget_browser
        from channels_app.rooms.announcing import announce
        from channels_app.search import entries, index

        post_migrate.connect(index.create, sender=self)
        signals.message_posted.connect(entries.add)
        signals.message_edited.connect(entries.renew)
        signals.message_deleted.connect(entries.remove)
        signals.message_posted.connect(notify_addressees)
        signals.message_posted.connect(announce)
        user_logged_out.connect(forget_browser)
