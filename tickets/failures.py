"""Every way that a ticket can fail, each with its remedy."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Failure(models.TextChoices):
    NO_KEY = (
        "no_key",
        _("No API key is saved. An admin can add one in Engine settings; then press Retry."),
    )
    BAD_KEY = (
        "bad_key",
        _(
            "The model service refused the API key. An admin can replace it in Engine settings; "
            "then press Retry."
        ),
    )
    NO_CREDIT = (
        "no_credit",
        _(
            "The API key's account has no credit left, or has reached its spending limit. Check "
            "its billing, then press Retry."
        ),
    )
    UNKNOWN_MODEL = (
        "unknown_model",
        _(
            "The model service does not know this model. An admin can check its name and the base"
            " URL in Engine settings; then press Retry."
        ),
    )
    MODEL_REFUSED = (
        "model_refused",
        _(
            "The model service refused the request. An admin can check the details and Engine "
            "settings; then press Retry."
        ),
    )
    TOO_LONG = (
        "too_long",
        _(
            "This is more than the model can read at once. Ask for a smaller part in a new "
            "message. For a local model, an admin can raise the context size."
        ),
    )
    DECLINED = (
        "declined",
        _("The model declined this request. Put it in other words, in a new message."),
    )
    MODEL_BUSY = (
        "model_busy",
        _(
            "The model service stayed busy, or the key has reached its limit. Press Retry later, "
            "or check the account's limits and billing."
        ),
    )
    MODEL_UNREACHABLE = (
        "model_unreachable",
        _(
            "The model service did not give a whole answer, however often it was asked. Check the"
            " network and the base URL, then press Retry."
        ),
    )
    BAD_PLAN = (
        "bad_plan",
        _("The model gave no usable plan. Press Retry, or put the request in other words."),
    )
    BUDGET_SPENT = (
        "budget_spent",
        _("This task reached its spending limit. The work so far is kept, and it can go on."),
    )
    TIME_SPENT = (
        "time_spent",
        _("This task reached its time limit. The work so far is kept, and it can go on."),
    )
    MONTH_SPENT = (
        "month_spent",
        _(
            "The workspace's budget for this month is spent. An admin can raise it in Agent"
            " settings."
        ),
    )
    PERSON_SPENT = (
        "person_spent",
        _(
            "The requester's budget for this month is spent. An admin can raise it in Agent"
            " settings."
        ),
    )
    LOOPING = (
        "looping",
        _(
            "The agent reached the limit of 20 failures of the same action in a row. Reply "
            "with a hint, or press Retry."
        ),
    )
    INTERNAL = (
        "internal",
        _("AXIT met a fault of its own. An admin can find it in the server's log; press Retry."),
    )
    SANDBOX = (
        "sandbox",
        _(
            "The agent's sandbox could not start, and the agent never works without one. An admin"
            " can mend it on the server; then press Retry."
        ),
    )
    FOLDER = (
        "folder",
        _(
            "The channel's folder could not be saved. An admin can check the server's disk; then "
            "press Retry."
        ),
    )
    OUT_OF_MEMORY = (
        "out_of_memory",
        _(
            "The task used more memory than it may, and was ended. Ask for it in smaller parts, "
            "or have an admin raise the limit; then press Retry."
        ),
    )
    TOO_MANY_PROCESSES = (
        "too_many_processes",
        _(
            "The task started too many programs at once, and was ended. Press Retry, or ask for "
            "it in smaller parts."
        ),
    )
    ENGINE_ERROR = (
        "engine_error",
        _("The agent's program stopped with an error. The work so far is kept; press Retry."),
    )
    NO_RESULT = (
        "no_result",
        _("The agent's program ended without a result. The work so far is kept; press Retry."),
    )
    SCRIPT = (
        "script",
        _("The workflow's script stopped with an error. Correct the script, and start it again."),
    )
    ENGINE_SILENT = (
        "engine_silent",
        _(
            "The agent's program started but never answered. Press Retry; if it happens again, an"
            " admin can reinstall AXIT."
        ),
    )
    INTERRUPTED = (
        "interrupted",
        _("The task was interrupted again and again. The work so far is kept; press Retry."),
    )


# An admin mends these in the engine's settings.
IN_ENGINE_SETTINGS = frozenset(
    {
        Failure.NO_KEY,
        Failure.BAD_KEY,
        Failure.UNKNOWN_MODEL,
        Failure.MODEL_REFUSED,
        Failure.MODEL_UNREACHABLE,
    }
)

# The work is kept at these, and the result offers to go on.
AT_A_CAP = frozenset(
    {Failure.BUDGET_SPENT, Failure.TIME_SPENT, Failure.MONTH_SPENT, Failure.PERSON_SPENT}
)
