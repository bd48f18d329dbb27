"""Log lines that say which ticket and run they are about."""

import logging
from typing import Any

from celery import current_task
from django.db import transaction

logger = logging.getLogger("tickets.history")


def name_job(record: logging.LogRecord) -> bool:
    """Whatever a job logs, a crash above all, carries the id of the row that it works on."""
    ids = ",".join(map(str, current_task.request.args or ())) if current_task else ""
    record.job = f" job={current_task.name}({ids})" if current_task else ""
    return True


def log_history(instance: Any, **_: Any) -> None:
    """Ids only: what people wrote stays out of the log."""
    ids = "".join(f" {key}={instance.data[key]}" for key in ("run", "host") if key in instance.data)
    about = f"ticket={instance.ticket_id}" if instance.ticket_id else f"audit={instance.id}"
    transaction.on_commit(lambda: logger.info("%s%s %s", about, ids, instance.event))
