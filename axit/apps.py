from django.apps import AppConfig
from django.db.models.signals import post_save


class AxitConfig(AppConfig):
    name = "axit"

    def ready(self) -> None:
        import axit.celery  # noqa: F401 (jobs are sent through the default app)
        from axit.logs import log_history

        post_save.connect(log_history, sender="tickets.History")
