from django.db import connection
from django.http import HttpRequest, JsonResponse


def healthz(request: HttpRequest) -> JsonResponse:
    if database_trouble():
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


def database_trouble() -> str:
    """Asked past the pool, which would wait and then hide the reason."""
    try:
        connection.Database.connect(**connection.get_connection_params()).close()  # type: ignore[attr-defined]
    except connection.Database.Error as error:  # type: ignore[attr-defined]
        return str(error).partition("\n")[0]
    return ""
