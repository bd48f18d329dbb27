"""Webhooks that an admin sets up, and calling one. Calls are signed as Standard Webhooks are."""

import secrets
import time
from urllib.parse import urlsplit

import requests
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from urllib3.exceptions import ConnectTimeoutError, MaxRetryError

from channels_app.accounts.models import Member
from channels_app.text import validate_storable
from tickets.cipher import decrypt, encrypt
from tickets.github.connecting import administered_channel
from tickets.leases.rules import channel_locked
from tickets.lifecycle.history import audit
from tickets.proposals.models import Proposal, Webhook
from tickets.proposals.reasons import NotSent, Reason
from tickets.proposals.signing import as_secret, signature

MAX_WEBHOOKS = 20  # a channel
TIMEOUT_SECONDS = 15


def add_webhook(
    actor: Member, channel_id: int, name: str, url: str, purpose: str = ""
) -> tuple[Webhook, str]:
    """Also returns its signing secret, which is never shown again."""
    administered_channel(actor, channel_id)
    validate_storable(name + url + purpose)
    URLValidator(["https", "http"])(url)
    secret = as_secret(secrets.token_bytes(32))
    with channel_locked(channel_id):
        others = Webhook.objects.filter(channel=channel_id)
        if others.filter(name=name).exists() or others.count() >= MAX_WEBHOOKS:
            raise ValidationError(_("A channel has 20 webhooks at most, each with its own name."))
        webhook = Webhook.objects.create(
            channel_id=channel_id,
            name=name,
            purpose=purpose,
            host=urlsplit(url).hostname or "",
            encrypted_url=encrypt(url),
            encrypted_secret=encrypt(secret),
        )
        audit(actor, "webhook_added", channel_id, name=name, host=webhook.host)
    return webhook, secret


def remove_webhook(actor: Member, channel_id: int, webhook_id: int) -> None:
    channel = administered_channel(actor, channel_id)
    with channel_locked(channel_id):
        webhook = get_object_or_404(Webhook, channel=channel, id=webhook_id)
        audit(actor, "webhook_removed", channel_id, name=webhook.name, host=webhook.host)
        webhook.delete()


def call_webhook(webhook: Webhook, proposal: Proposal) -> None:
    """Its answer's body is never read, so nothing behind the address can reach the agent."""
    assert proposal.outgoing
    body = proposal.outgoing["json"].encode()
    now = str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "AXIT (automated agent)",
        "webhook-id": proposal.name,
        "webhook-timestamp": now,
        "webhook-signature": signature(decrypt(webhook.encrypted_secret), proposal.name, now, body),
    }
    try:
        with requests.post(
            decrypt(webhook.encrypted_url),
            body,
            headers=headers,
            timeout=TIMEOUT_SECONDS,
            allow_redirects=False,
            stream=True,
        ) as answer:
            if not 200 <= answer.status_code < 300:
                raise NotSent(Reason.SERVICE, f"HTTP {answer.status_code}")
    except requests.RequestException as error:  # its text would show the address
        reason = Reason.SERVICE if _never_connected(error) else Reason.UNCERTAIN
        raise NotSent(reason, type(error).__name__) from None


def _never_connected(error: requests.RequestException) -> bool:
    """urllib3 counts a refused connection and an unknown name among its ConnectTimeoutErrors."""
    cause = error.__context__
    return isinstance(cause, MaxRetryError) and isinstance(cause.reason, ConnectTimeoutError)
