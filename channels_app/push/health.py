from django.conf import settings

from channels_app.push.models import Device


def problem() -> str | None:
    """Why notifications would not reach people's phones, with the remedy."""
    if not settings.PUBLIC_URL.startswith("https://"):
        return (
            "Phones get push notifications only over HTTPS. "
            "Put a TLS proxy in front and set AXIT_PUBLIC_URL to its address."
        )
    failing = Device.objects.exclude(error="")
    if newest := failing.last():
        return (
            f"The latest push failed for {failing.count()} of {Device.objects.count()} devices "
            f"({newest.error}). Check that this server can reach the push services."
        )
    return None
