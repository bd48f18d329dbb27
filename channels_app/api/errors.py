from typing import Any

from django.core.exceptions import RequestDataTooBig, ValidationError
from django.utils.translation import gettext as _
from rest_framework import exceptions, status, views
from rest_framework.response import Response

from channels_app.accounts.credentials import FAILURE_MEMORY, TooManyAttempts


def answer_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """An action's refusal is a 400: `{field: [reasons]}`, or `{"detail": reason}`."""
    if isinstance(error, RequestDataTooBig):
        reason = _("The request is too large. Send it in parts.")
        return Response({"detail": reason}, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    if isinstance(error, TooManyAttempts):
        wait = {"Retry-After": f"{FAILURE_MEMORY.total_seconds():.0f}"}
        return Response({"detail": error.message}, status.HTTP_429_TOO_MANY_REQUESTS, headers=wait)
    if isinstance(error, ValidationError):
        if hasattr(error, "error_dict"):
            error = exceptions.ValidationError(error.message_dict)
        else:
            error = exceptions.ValidationError({"detail": " ".join(error.messages)})
    elif isinstance(error, exceptions.ValidationError) and isinstance(error.detail, list):
        error = exceptions.ValidationError({"detail": " ".join(map(str, error.detail))})
    return views.exception_handler(error, context)
