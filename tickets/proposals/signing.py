"""Secrets and signatures as Standard Webhooks has them, for calls both out and in."""

import base64
import hmac

_PREFIX = "whsec_"


def as_secret(key: bytes) -> str:
    return _PREFIX + base64.b64encode(key).decode()


def signature(secret: str, delivery_id: str, timestamp: str, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(_PREFIX))
    digest = hmac.digest(key, f"{delivery_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"
