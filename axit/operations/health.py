from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from axit.operations.metrics import metrics
from axit.operations.proxies import View


def answer_monitors(get_response: View) -> View:
    """Ahead of the check of the address, since a monitor asks each server by its own."""

    def middleware(request: HttpRequest) -> HttpResponse:
        return {"/healthz": healthz, "/metrics": metrics}.get(request.path, get_response)(request)

    return middleware


def healthz(request: HttpRequest) -> HttpResponse:
    """Redis is not asked: chat works without it, so its loss must not take a server out."""
    if database_trouble():
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


def database_trouble() -> str:
    """Asked past the pool, which would wait and then hide the reason."""
    driver = connection.Database  # type: ignore[attr-defined]
    try:
        driver.connect(**connection.get_connection_params()).close()
    except driver.Error as error:
        return str(error).partition("\n")[0]
    return ""
