from django.urls import path
from rest_framework.routers import SimpleRouter

from tickets.automation import actions
from tickets.automation.workflows import delete_workflow
from tickets.web.automation import automations, automations_api, workflows, workflows_api

_automations = "channels/<int:channel_id>/automations/"
_workflows = "channels/<int:channel_id>/workflows/"
_BUTTONS = {
    "pause_automation": (f"{_automations}<int:row_id>/pause/", actions.pause_automation),
    "resume_automation": (f"{_automations}<int:row_id>/resume/", actions.resume_automation),
    "replace_secret": (f"{_automations}<int:row_id>/replace-secret/", actions.replace_secret),
    "delete_automation": (f"{_automations}<int:row_id>/delete/", actions.delete_automation),
    "delete_workflow": (f"{_workflows}<int:row_id>/delete/", delete_workflow),
}

pages = [
    *(
        path(route, automations.press, {"action": action, "leaves": "delete" in name}, name=name)
        for name, (route, action) in _BUTTONS.items()
    ),
    path(_automations, automations.overview, name="automations"),
    path(f"{_automations}new/", automations.edit, name="new_automation"),
    path(f"{_automations}<int:automation_id>/", automations.detail, name="automation"),
    path(f"{_automations}<int:automation_id>/edit/", automations.edit, name="edit_automation"),
    path(f"{_automations}<int:automation_id>/run/", automations.run_now, name="run_automation"),
    path(f"{_workflows}new/", workflows.write, name="new_workflow"),
    path(f"{_workflows}<int:workflow_id>/edit/", workflows.write, name="edit_workflow"),
    path(f"{_workflows}<slug:key>/", workflows.start, name="workflow"),
    path("automations/next-times/", automations.preview, name="next_times"),
    path("tickets/<int:ticket_id>/again/", automations.again, name="do_again"),
    path(
        "hooks/automations/<int:automation_id>/", automations_api.webhook, name="automation_webhook"
    ),
]

_router = SimpleRouter()
_router.register("workflows", workflows_api.Workflows, basename="api-workflow")
_router.register("automations", automations_api.Automations, basename="api-automation")

rest = [*_router.urls, path("tickets/<int:ticket_id>/again/", automations_api.Again.as_view())]
