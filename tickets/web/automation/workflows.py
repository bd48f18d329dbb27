"""The pages on which a workflow is started, and written."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from channels_app.accounts.access import access_member
from channels_app.rooms.access import access_channel
from channels_app.rooms.models import Channel
from tickets.automation import workflows
from tickets.automation.launching import start_workflow
from tickets.automation.models import Workflow
from tickets.policy.rules import Rules
from tickets.web.automation.forms import WORKFLOW_FIELDS, StartForm, WorkflowForm

FIRST_SCRIPT = 'result = agent(f"Answer from the files in the folder: {input}")\n'


@login_required
def start(request: HttpRequest, channel_id: int, key: str) -> HttpResponse:
    member = access_member(request)
    channel = access_channel(member, channel_id)
    workflow, form = _workflow(channel, key), StartForm(request, channel)
    if form.is_valid():
        with form.showing_refusal():
            ticket = start_workflow(member, channel.id, key, **form.cleaned_data)
            return redirect("thread", channel.id, ticket.thread_id)
    may_direct = Rules(channel).may_delegate(member)
    context = {
        "channel": channel,
        "workflow": workflow,
        "form": form,
        "may_direct": may_direct,
        "may_edit": workflow.id and (may_direct if workflow.channel_id else member.is_admin),
    }
    return render(request, "tickets/automation/workflow.html", context)


@login_required
def write(request: HttpRequest, channel_id: int, workflow_id: int | None = None) -> HttpResponse:
    member = access_member(request)
    channel = access_channel(member, channel_id)
    key = str(workflow_id or request.GET.get("copy", ""))
    shown = _workflow(channel, key) if key else Workflow(script=FIRST_SCRIPT)
    form = WorkflowForm(request, shown, may_share=member.is_admin and not workflow_id)
    if form.is_valid():
        fields = {name: form.cleaned_data[name] for name in WORKFLOW_FIELDS}
        with form.showing_refusal():
            if workflow_id:
                workflows.change_workflow(member, workflow_id, **fields)
            else:
                home = None if form.cleaned_data.get("shared") else channel.id
                shown = workflows.create_workflow(member, home, **fields)
            messages.success(request, _("Saved."))
            return redirect("workflow", channel.id, shown.key)
    context = {"channel": channel, "form": form, "workflow_id": workflow_id}
    return render(request, "tickets/automation/workflow_form.html", context)


def _workflow(channel: Channel, key: str) -> Workflow:
    if workflow := workflows.workflows_in(channel).get(key):
        return workflow
    raise Http404
