from typing import Any

from django.conf import settings
from django.http import HttpRequest

from channels_app.accounts.access import memberships_in


def context(request: HttpRequest) -> dict[str, Any]:
    return {
        "memberships": sorted(memberships_in(request), key=lambda each: each.id),
        "oidc_name": settings.OIDC_ISSUER and settings.OIDC_NAME,
    }
