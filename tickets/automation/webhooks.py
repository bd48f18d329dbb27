"""Deliveries that are signed as the Standard Webhooks specification says."""

import re
import time
from collections.abc import Mapping
from http import HTTPStatus

from django.conf import settings
from django.utils.crypto import constant_time_compare, salted_hmac

from tickets.automation import firing, mandates
from tickets.automation.models import Automation
from tickets.intake.models import Trigger
from tickets.proposals.signing import as_secret, signature
from tickets.text import storable

MAX_BODY_BYTES = firing.MAX_WAITING_CHARS
TOLERANCE_SECONDS = 300


def secret_of(automation: Automation) -> str:
    """Derived, so that the database alone gives no secret away."""
    derived = salted_hmac(
        "webhook", automation.secret_salt, settings.ENCRYPTION_KEY, algorithm="sha256"
    )
    return as_secret(derived.digest())


def deliver(automation_id: int, headers: Mapping[str, str], body: bytes) -> tuple[HTTPStatus, str]:
    """An unknown address and a wrong signature get the same answer."""
    if len(body) > MAX_BODY_BYTES:
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The limit is {MAX_BODY_BYTES} bytes."
    delivery_id, timestamp = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    if not re.fullmatch(r"[!-\-/-~]{1,150} [0-9]{1,12}", f"{delivery_id} {timestamp}"):
        return HTTPStatus.BAD_REQUEST, "Send webhook-id (no dots) and webhook-timestamp (seconds)."
    known = Automation.objects.filter(id=automation_id, starts=Automation.Start.WEBHOOK).first()
    right = known and signature(secret_of(known), delivery_id, timestamp, body)
    given = headers.get("webhook-signature", "").split()
    if not (known and right and any(constant_time_compare(each, right) for each in given)):
        return HTTPStatus.UNAUTHORIZED, "The signature is wrong, or there is no such webhook."
    if abs(time.time() - int(timestamp)) > TOLERANCE_SECONDS:
        return HTTPStatus.UNAUTHORIZED, "The timestamp is more than five minutes off."
    text = storable(body.decode(errors="replace"), MAX_BODY_BYTES)
    with firing.automation_locked(known) as automation:
        if not mandates.check_mandate(automation):
            return HTTPStatus.CONFLICT, "This automation is paused."
        if not firing.take_event(automation, Trigger.Source.WEBHOOK, delivery_id, text):
            return HTTPStatus.TOO_MANY_REQUESTS, "Too much is waiting. Send it again later."
    return HTTPStatus.ACCEPTED, "Accepted."
