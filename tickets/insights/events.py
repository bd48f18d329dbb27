"""What each event of the history is called in the audit log."""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise


class Kind(models.TextChoices):
    STARTED = "started", _("Starting work")
    STOPPED = "stopped", _("Stopping work")
    DECIDED = "decided", _("Answers and approvals")
    OUTSIDE = "outside", _("Outside writes")
    CHANGED = "changed", _("Changes")
    PEOPLE = "people", _("People and invites")


EVENTS: dict[Kind, dict[str, StrOrPromise]] = {
    Kind.STARTED: {
        "planning": _("Started a task"),
        "retried": _("Retried a task"),
        "reopened": _("Reopened a task"),
        "moved_to_front": _("Moved a task to the front"),
        "observed_started": _("Started overheard work"),
        "automation_run": _("Ran an automation by hand"),
    },
    Kind.STOPPED: {
        "stop_asked": _("Asked a task to stop"),
        "stopped": _("Stopped a task"),
        "observed_dismissed": _("Dismissed overheard work"),
        "automation_paused": _("Paused an automation"),
        "automation_lapsed": _("Paused an automation whose owner may no longer run it"),
    },
    Kind.DECIDED: {"decided": _("Made a decision")},
    Kind.OUTSIDE: {
        "write_applied": _("Made an outside write"),
        "write_retried": _("Tried an outside write again"),
    },
    Kind.CHANGED: {
        "settings_changed": _("Changed AXIT's rules"),
        "engine_changed": _("Changed the engine"),
        "remembered": _("Added to the channel's memory"),
        "upload_asked": _("Uploaded a file"),
        "rename_asked": _("Renamed a file"),
        "delete_asked": _("Deleted a file"),
        "lay_asked": _("Brought files into the folder"),
        "undo_asked": _("Undid a change to the folder"),
        "redo_asked": _("Redid a change to the folder"),
        "shared": _("Made a public link to a result"),
        "share_revoked": _("Revoked a public link"),
        "trim_asked": _("Cleared the folder's old history"),
        "github_connected": _("Connected a GitHub repository"),
        "github_disconnected": _("Disconnected a GitHub repository"),
        "github_secret_renewed": _("Replaced a webhook's secret"),
        "write_policy_changed": _("Changed the rules for outside writes"),
        "webhook_added": _("Added a webhook that AXIT may call"),
        "webhook_removed": _("Removed a webhook that AXIT may call"),
        "workflow_saved": _("Saved a workflow"),
        "workflow_deleted": _("Deleted a workflow"),
        "automation_saved": _("Saved an automation"),
        "automation_resumed": _("Resumed an automation"),
        "automation_deleted": _("Deleted an automation"),
        "automation_rekeyed": _("Replaced a webhook's secret"),
    },
    Kind.PEOPLE: {
        "member_added": _("Added a person"),
        "role_changed": _("Changed a person's role"),
        "member_deactivated": _("Deactivated a person"),
        "member_reactivated": _("Reactivated a person"),
        "invite_created": _("Made an invite"),
        "invite_revoked": _("Revoked an invite"),
        "invite_accepted": _("Joined with an invite"),
        "reset_link_made": _("Made a password reset link"),
    },
}

# Shown although no person did them. Of the rest, only what a person did is shown.
BY_THE_AGENT = ("automation_lapsed", "remembered", "write_applied")

# By a decision's kind and the choice that was made; None stands for any choice.
DECISIONS: dict[tuple[str, str | None], StrOrPromise] = {
    ("question", None): _("Answered a question"),
    ("plan", "approve"): _("Approved a plan"),
    ("plan", "reject"): _("Rejected a plan"),
    ("proposal", "approve"): _("Approved an outside write"),
    ("proposal", "reject"): _("Rejected an outside write"),
    ("web", "task"): _("Opened the web for a task"),
    ("web", "channel"): _("Opened the web for a channel"),
    ("web", "refuse"): _("Kept the web closed"),
}
