from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _


class Reason(models.TextChoices):
    # Why it is not sent.
    MALFORMED = "malformed", _("The proposal is not in the right form.")
    OFF = "off", _("This kind of write is switched off in this channel.")
    CAP = "cap", _("This task has reached its limit for this kind of write.")
    NO_REPOSITORY = "no_repository", _("This channel is not connected to a GitHub repository.")
    TARGET = "target", _("AXIT may not write there.")
    TARGET_CHANGED = "target_changed", _("Its destination has changed since it was proposed.")
    LABEL = "label", _("That label is not among the allowed ones.")
    SECRET = "secret", _("It holds what looks like a password or key.")
    MISSING = "missing", _("It depends on a proposal that does not exist.")
    CYCLE = "cycle", _("It depends on itself, through other proposals.")
    PREREQUISITE = "prerequisite", _("It depends on a write that did not happen.")
    NO_CHANGES = "no_changes", _("This task has no changes to put in a pull request.")
    CONFLICT = "conflict", _("These files clash with the branch, or build on unmerged work.")
    HAS_PULL_REQUEST = "has_pull_request", _("This task has an open pull request already.")
    CHECKS = "checks", _("The pull request's checks have not all passed.")
    CHANGED = "changed", _("It was changed after it had been approved.")
    SUPERSEDED = "superseded", _("A later proposal took its place.")
    SERVICE = "service", _("It could not be sent.")
    UNCERTAIN = "uncertain", _("No answer came, so it may have arrived. Check before trying again.")
    # Why it waits for a person.
    POLICY = "policy", _("In this channel, a person approves this kind of write.")
    UNFINISHED = "unfinished", _("The task did not finish.")
    PUBLIC = "public", _("The repository is public, so anyone can read this.")
    PROTECTED = "protected", _("It changes CI files, dependencies or instructions for agents.")
    FLAGGED = "flagged", _("Screening found something suspicious in it.")
    UNSCREENED = "unscreened", _("It could not be screened for secrets and hidden instructions.")


@dataclass
class NotAllowed(Exception):
    reason: Reason
    detail: str = ""


@dataclass
class NotSent(Exception):
    """Unlike NotAllowed, a person can have it tried again. With `wait`, the server does."""

    reason: Reason
    detail: str = ""
    wait: float | None = None
