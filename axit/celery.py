import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "axit.settings")

app = Celery("axit", include=["tickets.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
