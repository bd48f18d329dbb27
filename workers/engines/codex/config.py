"""Codex's config file and environment."""

import json

from workers.engines.spawn import (
    API_PATIENCE_MS,
    API_RETRIES,
    GATEWAY_URL,
    Command,
    make_config_folder,
    write_config,
)
from workers.protocol import FOLDER, Boot

TOKEN_VARIABLE = "AXIT_RUN_TOKEN"

FEATURES_OFF = (
    "apps",
    "daemon_auto_start",
    "daemon_updates",
    "goals",
    "hooks",
    "image_generation",
    "plugins",
    "remote_plugin",
    "shell_snapshot",
    "skill_mcp_dependency_install",
    "unbounded_connection_retries",
)

SETTINGS: dict[str, str | int | bool] = {
    "model_provider": "axit",
    "model_providers.axit.name": "axit",
    "model_providers.axit.base_url": f"{GATEWAY_URL}/v1",
    "model_providers.axit.env_key": TOKEN_VARIABLE,
    "model_providers.axit.wire_api": "responses",
    "model_providers.axit.request_max_retries": 0,  # these would multiply the stream's retries
    "model_providers.axit.stream_max_retries": API_RETRIES,
    "model_providers.axit.stream_idle_timeout_ms": API_PATIENCE_MS,
    # Its newest models search through /v1/alpha/search, and without this not at all.
    "model_providers.axit.supports_standalone_web_search": True,
    "approval_policy": "never",
    "sandbox_mode": "danger-full-access",  # it is in a sandbox already
    f'projects."{FOLDER}".trust_level': "untrusted",  # or it would obey the folder's config
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "allow_login_shell": False,  # a login shell resets PATH
    "agents.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "otel.metrics_exporter": "none",
    **{f"features.{feature}": False for feature in FEATURES_OFF},
}


def prepare(binary: str, boot: Boot) -> Command:
    folder = make_config_folder("codex", conversations="sessions")
    settings = SETTINGS | {"web_search": "live" if boot["web_search"] else "disabled"}
    if boot["context_tokens"]:
        settings["model_context_window"] = boot["context_tokens"]
    # These values are written alike in JSON and in TOML.
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
    write_config(f"{folder}/config.toml", "".join(lines))
    return Command([binary, "app-server"], {"CODEX_HOME": folder, TOKEN_VARIABLE: boot["token"]})
