"""The one way out to the browsers' push services."""

import json
import re
import time
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import lru_cache
from hashlib import sha256
from urllib.parse import urlsplit

import requests
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from django.db import connection
from py_vapid import Vapid
from pywebpush import WebPushException, webpush
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from channels_app.push.models import Device

TIMEOUT_SECONDS = 10
# How long a service keeps a push for a phone that is off.
KEEP_SECONDS = 24 * 3600
TOKEN_SECONDS = 6 * 3600  # how long one is used; it is valid for as long again
# At JSON's worst of six bytes a character, both fit the 3,993 bytes that a push can hold.
MAX_TITLE_LENGTH, MAX_BODY_LENGTH = 120, 400

# Stricter than a URL parser, so that no two parsers can disagree about the host.
_ENDPOINT = re.compile(r"(https?://[a-z0-9.-]+(?::\d+)?)/[!-~]*", re.ASCII)


@dataclass(frozen=True)
class Push:
    title: str
    body: str
    url: str
    # A push replaces the one with the same tag.
    tag: str

    def encode(self) -> str:
        clipped = {
            "title": _clip(self.title, MAX_TITLE_LENGTH),
            "body": _clip(self.body, MAX_BODY_LENGTH),
        }
        return json.dumps(asdict(self) | clipped, ensure_ascii=False)


@dataclass(frozen=True)
class Outcome:
    device: Device
    error: str = ""
    is_gone: bool = False
    is_worth_retrying: bool = False
    wait: timedelta = timedelta()


def is_known_service(endpoint: str) -> bool:
    found = _ENDPOINT.fullmatch(endpoint)
    return bool(found and any(fnmatchcase(found[1], each) for each in settings.PUSH_SERVICES))


def public_key() -> str:
    point = _private_key().public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_b64encode(point).decode().rstrip("=")


def send(push: Push, devices: Sequence[Device]) -> Iterator[Outcome]:
    """To all at once, so that a slow service delays no other. A device keeps its outcome."""
    with ThreadPoolExecutor(len(devices) or 1) as pool:
        _let_go_of_database()
        for finished in as_completed([pool.submit(_post, push, each) for each in devices]):
            outcome = finished.result()
            row = Device.objects.filter(id=outcome.device.id)
            if outcome.is_gone:
                row.delete()
            elif outcome.error != outcome.device.error:
                row.update(error=outcome.error)
            yield outcome
            _let_go_of_database()


def _post(push: Push, device: Device) -> Outcome:
    service = urlsplit(device.endpoint).hostname
    with requests.Session() as http:
        http.max_redirects = 0
        try:
            webpush(
                {
                    "endpoint": device.endpoint,
                    "keys": {"p256dh": device.p256dh, "auth": device.auth},
                },
                push.encode(),
                headers={"Urgency": "high", **_authorization(device.endpoint)},
                ttl=KEEP_SECONDS,
                timeout=TIMEOUT_SECONDS,
                requests_session=http,
            )
        except WebPushException as refusal:
            status = refusal.response.status_code
            is_busy = status in (406, 408, 429) or status >= 500  # Windows throttles with 406
            said, wait = f"{service}: HTTP {status}", _wait_asked_for(refusal)
            return Outcome(device, said, status in (404, 410), is_busy, wait)
        except requests.RequestException as error:
            return Outcome(device, f"{service}: {type(error).__name__}", is_worth_retrying=True)
    return Outcome(device)


def _wait_asked_for(refusal: WebPushException) -> timedelta:
    try:
        seconds = Retry().parse_retry_after(refusal.retry_after or "0")
    except InvalidHeader:
        seconds = 0
    return timedelta(seconds=min(seconds, KEEP_SECONDS))


def _authorization(endpoint: str) -> dict[str, str]:
    """Apple asks for a new token at most once an hour, and refuses one that lasts over a day."""
    address = urlsplit(endpoint)
    expiry = (int(time.time()) // TOKEN_SECONDS + 2) * TOKEN_SECONDS
    return _signed(f"{address.scheme}://{address.netloc}", _contact(), expiry)


@lru_cache
def _signed(audience: str, contact: str, expiry: int) -> dict[str, str]:
    signer = Vapid(_private_key(), conf={"no-strict": True})
    return dict(signer.sign({"aud": audience, "sub": contact, "exp": expiry}))


def _private_key() -> ec.EllipticCurvePrivateKey:
    # Any 31 bytes are below the curve's order.
    number = int.from_bytes(sha256(settings.VAPID_SECRET.encode()).digest()[:31]) + 1
    return ec.derive_private_key(number, ec.SECP256R1())


def _contact() -> str:
    """Apple refuses a contact at localhost."""
    url: str = settings.PUBLIC_URL
    return url if url.startswith("https://") else "mailto:axit@example.com"


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _let_go_of_database() -> None:
    """Waiting for a service must not use up the pool of connections."""
    if not connection.in_atomic_block:
        connection.close()
