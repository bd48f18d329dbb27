"""Choosing a workspace's engine. A key is tested before it is stored, and never shown again."""

from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

from tickets.failures import Failure
from tickets.gateway.asking import ask_model
from tickets.gateway.errors import ModelError
from tickets.gateway.ledger import Caller
from tickets.gateway.models import Engine, ModelCall
from tickets.gateway.questions import Question
from tickets.prompts import prompt
from workers.engines.catalog import ENGINES
from workers.protocol import EngineName

KEY_TEST_SECONDS = 120

# What the person at the form can do about each refusal, and beside which field.
_ADVICE = {
    Failure.BAD_KEY: ("api_key", _("The model service refused this key. Check it and try again.")),
    Failure.NO_CREDIT: (
        "api_key",
        _("This key's account has no credit, or has reached its spending limit."),
    ),
    Failure.UNKNOWN_MODEL: ("model", _("Nothing was found under this model name and base URL.")),
    Failure.MODEL_BUSY: (
        None,
        _("The model service is busy, or this key has reached its limit. Try again in a moment."),
    ),
    Failure.MODEL_UNREACHABLE: (
        None,
        _("The model service did not answer. Check the base URL and this server's network."),
    ),
}
_REFUSED = (None, _("The model service refused the test request."))


class EngineForm(forms.Form):
    engine = forms.ChoiceField(
        label=_("Engine"),
        choices=Engine.Name.choices,
        initial=Engine.Name.CLAUDE,
        widget=forms.RadioSelect,
    )
    api_key = forms.CharField(
        label=_("API key"),
        help_text=_(
            "From Anthropic for Claude Code, from OpenAI for Codex. It is stored encrypted."
        ),
        required=False,
        max_length=2000,
        validators=[RegexValidator(r"^[!-~]*\Z", _("A key has no spaces. Copy it again, whole."))],
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
    )
    base_url = forms.CharField(
        label=_("Base URL"),
        help_text=_("Only for a local model or a proxy. With one, the key is optional."),
        required=False,
        max_length=500,
        validators=[
            RegexValidator(
                r"^https?://[^\s/@?#]+(/[^\s?#]*)?\Z",
                _("Enter an address that starts with http:// or https://, with no password in it."),
            )
        ],
    )
    model = forms.CharField(
        label=_("Model"),
        help_text=_("Leave it empty for the engine's default."),
        required=False,
        max_length=200,
    )
    context_tokens = forms.IntegerField(
        label=_("Context size in tokens"),
        help_text=_("Only for a model that the engine does not know."),
        required=False,
        min_value=1000,
        max_value=100_000_000,
    )

    def __init__(self, *args: Any, saved: Engine | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.saved = saved
        self.tested = Engine(workspace_id=saved.workspace_id if saved else None)
        if saved:
            self.initial = {
                "engine": saved.name,
                "base_url": saved.base_url,
                # Left empty, it follows a change of engine.
                "model": "" if saved.model == _default_model(saved.name) else saved.model,
                "context_tokens": saved.context_tokens,
            }

    def clean(self) -> None:
        if self.errors:
            return
        data, engine = self.cleaned_data, self.tested
        engine.name = data["engine"]
        engine.model = data["model"] or _default_model(engine.name)
        engine.base_url = data["base_url"].rstrip("/").removesuffix("/v1")
        engine.context_tokens = data["context_tokens"]
        engine.set_key(data["api_key"] or self._saved_key())
        if not engine.encrypted_key and not engine.base_url:
            raise ValidationError(
                {"api_key": _("Enter an API key, or a base URL that needs none.")}
            )
        self._test()

    def save(self, workspace_id: int) -> None:
        self.tested.workspace_id = workspace_id
        self.tested.save()

    def _saved_key(self) -> str:
        """A saved key goes only where it went before, or an admin could read it from a server."""
        saved, engine = self.saved, self.tested
        if saved and (saved.name, saved.base_url) == (engine.name, engine.base_url):
            return saved.key()
        return ""

    def _test(self) -> None:
        question = Question(
            prompt("key_test"), "Hello", low_reasoning=True, timeout_seconds=KEY_TEST_SECONDS
        )
        try:
            ask_model(Caller(self.tested, ModelCall.Role.SETUP), question)
        except ModelError as error:
            field, advice = _ADVICE.get(error.failure, _REFUSED)
            if error.failure == Failure.BAD_KEY and not self.tested.encrypted_key:
                advice = _("This address needs a key. A saved key is never sent to a new address.")
            self.add_error(field, f"{advice} ({error.detail[:200]})")


def _default_model(engine: str) -> str:
    return ENGINES[cast(EngineName, engine)].default_model
