from base64 import urlsafe_b64decode
from typing import Any

from cryptography.hazmat.primitives.asymmetric import ec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from channels_app.accounts.models import User
from channels_app.push.models import Device
from channels_app.push.sending import Outcome, Push, is_known_service, send

MAX_DEVICES = 20
# The session remembers its browser's device, so that signing out silences it.
SESSION_KEY = "push_device"


@transaction.atomic
def add_device(user: User, endpoint: str, keys: dict[str, str], name: str = "") -> Device:
    """A browser belongs to whoever registered it last. Past the limit, the oldest is dropped."""
    if not is_known_service(endpoint):
        reason = _("This browser’s push service is not one that this server sends to.")
        raise ValidationError({"endpoint": reason})
    if not _are_usable(**keys):
        raise ValidationError({"keys": _("These are not the keys of a push subscription.")})
    device, _is_new = Device.objects.update_or_create(
        endpoint=endpoint, defaults={"user": user, "name": name, "error": "", **keys}
    )
    others = user.devices.exclude(id=device.id).order_by("-id").values_list("id", flat=True)
    Device.objects.filter(id__in=list(others[MAX_DEVICES - 1 :])).delete()
    return device


def remove_device(user: User, device_id: int) -> None:
    deleted, _kinds = user.devices.filter(id=device_id).delete()
    if not deleted:
        raise Http404


def forget_browser(request: HttpRequest, **_signal: Any) -> None:
    Device.objects.filter(id=request.session.get(SESSION_KEY, 0), user=request.user.pk).delete()


def send_test(user: User) -> list[Outcome]:
    """At once and whatever the settings say, so that the answer tells what the services said."""
    if not (devices := list(user.devices.all())):
        raise ValidationError(_("Turn notifications on for a device first."))
    push = Push("AXIT", _("Notifications work on this device."), reverse("notifications"), "test")
    return list(send(push, devices))


def _are_usable(p256dh: str, auth: str) -> bool:
    try:
        point, secret = (urlsafe_b64decode(each + "==") for each in (p256dh, auth))
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    except ValueError:
        return False
    return (len(point), len(secret)) == (65, 16)
