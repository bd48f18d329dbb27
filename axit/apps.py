from django.apps import AppConfig


class AxitConfig(AppConfig):
    name = "axit"

    def ready(self) -> None:
        import axit.celery  # noqa: F401 (jobs are sent through the default app)
