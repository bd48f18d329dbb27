"""Which workspace a request is about, for someone who is in several and has named none."""

from django.apps import apps
from django.db.models import Model
from django.http import HttpRequest
from django.urls import Resolver404, resolve

from channels_app.accounts.models import Workspace

COOKIE = "workspace"


def likely_workspaces(request: HttpRequest) -> list[str]:
    """Best guess first. These are wishes: only the user's memberships say where they may go."""
    return [
        _workspace_in_path(request.path_info),
        request.headers.get("X-Workspace", ""),
        request.COOKIES.get(COOKIE, ""),
    ]


def _workspace_in_path(path: str) -> str:
    """An address names a row by its model, as in `<int:channel_id>`, and the row has a home."""
    try:
        arguments = resolve(path).kwargs
    except Resolver404:
        return ""
    models = {f"{model._meta.model_name}_id": model for model in apps.get_models()}
    for name, row_id in arguments.items():
        if name in models and (way := _way_to_workspace(models[name])):
            return str(
                models[name]._base_manager.filter(pk=row_id).values_list(way, flat=True).first()
            )
    return ""


def _way_to_workspace(model: type[Model]) -> str | None:
    if model is Workspace:
        return "id"
    for field in model._meta.fields:
        parent = None if field.null else field.related_model
        if isinstance(parent, type) and (rest := _way_to_workspace(parent)):
            return f"{field.name}__{rest}"
    return None
