"""The forms of workflows and automations. The rules are the actions'."""

import uuid
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.time_zone_select import TimeZoneSelect
from channels_app.forms import ActionForm
from channels_app.rooms.models import Channel
from tickets.automation.actions import files_in
from tickets.automation.launching import may_open_web
from tickets.automation.models import Automation, Workflow
from tickets.automation.workflows import workflows_in

WORKFLOW_FIELDS = ["name", "description", "script", "writes", "needs_web"]
SCHEDULE_FIELDS = ["repeat", "at", "weekday", "day", "cron", "time_zone"]
AUTOMATION_FIELDS = [
    *("name", "request", "workflow", "may_write", "web_open", "starts", "github_event"),
    "github_label",
    *SCHEDULE_FIELDS,
]
READING_NOTE = _("Otherwise it only reads, and attaches the files that it makes.")
WEB_WARNING = _("A site that AXIT visits can receive data from this channel’s folder.")


class WorkflowForm(ActionForm):
    def __init__(self, request: HttpRequest, workflow: Workflow, may_share: bool) -> None:
        super().__init__(request.POST or None, initial=forms.model_to_dict(workflow))
        code = {"rows": 22, "class": "code", "spellcheck": "false", "wrap": "off"}
        self.fields = forms.fields_for_model(
            Workflow, WORKFLOW_FIELDS, widgets={"script": forms.Textarea(code)}
        )
        if may_share:
            label = _("Add it to the catalogue, for every channel")
            self.fields["shared"] = forms.BooleanField(label=label, required=False)


class StartForm(ActionForm):
    input = forms.CharField(label=_("What should it work on?"), widget=forms.Textarea({"rows": 5}))
    web_open = forms.BooleanField(
        label=_("It may use the web"), help_text=WEB_WARNING, required=False
    )
    client_id = forms.CharField(widget=forms.HiddenInput, initial=uuid.uuid4, max_length=64)

    def __init__(self, request: HttpRequest, channel: Channel) -> None:
        super().__init__(request.POST or None)
        if not may_open_web(channel):
            del self.fields["web_open"]


class ScheduleForm(ActionForm):
    def __init__(self, data: QueryDict | None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial)
        self.fields = forms.fields_for_model(
            Automation, SCHEDULE_FIELDS, widgets={"at": forms.TimeInput({"type": "time"}, "%H:%M")}
        )
        self.fields["time_zone"] = forms.CharField(label=_("Time zone"), widget=TimeZoneSelect)


class AutomationForm(ScheduleForm):
    def __init__(self, request: HttpRequest, channel: Channel, initial: dict[str, Any]) -> None:
        super().__init__(request.POST or None, initial)
        self.fields |= forms.fields_for_model(
            Automation,
            [name for name in AUTOMATION_FIELDS if name not in SCHEDULE_FIELDS],
            widgets={"request": forms.Textarea({"rows": 6}), "starts": forms.RadioSelect},
            help_texts={
                "may_write": str(READING_NOTE),
                "web_open": str(WEB_WARNING),
            },
        )
        workflows = [(key, each.name) for key, each in workflows_in(channel).items()]
        choices = [("", _("None: AXIT plans it, as it does a message")), *workflows]
        self.fields["workflow"] = forms.ChoiceField(
            label=_("Workflow"), choices=choices, required=False
        )
        if files := files_in(channel.id, initial["files"]):
            self.fields["files"] = forms.TypedMultipleChoiceField(
                label=_("Give it these files each time"),
                help_text=_("They stay as they are. Put what changes in the channel’s folder."),
                choices=[(each.id, each.name) for each in files],
                coerce=int,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        if not may_open_web(channel):
            del self.fields["web_open"]
