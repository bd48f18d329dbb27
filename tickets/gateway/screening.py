"""What a sandbox may ask of the model API. The provider must not become its way out."""

from collections.abc import Iterator
from typing import Any

# Tools that the engine runs itself. Any other kind runs at the provider, often with a network.
_OWN_TOOL_TYPES = {None, "custom", "function", "namespace"}
# These reach other servers, or other conversations of the same account, or evade the meter.
_CLOSED_FIELDS = ("mcp_servers", "container", "background", "conversation", "previous_response_id")
# Free-form parts, where these names mean nothing to the provider.
_SCHEMAS = ("input_schema", "parameters", "schema")


def refusal(body: Any, model: str, web_search: bool = False) -> str | None:
    """Why this request may not pass, or None."""
    if not isinstance(body, dict):
        return "The request is not a JSON object."
    if body.get("model") != model:
        return f"Only the model {model} may be used."
    for field in _CLOSED_FIELDS:
        if body.get(field):
            return f"The field {field} may not be used."
    for part in _objects(body):
        theirs = [tool for tool in _list(part.get("tools")) if _runs_at_provider(tool)]
        if not web_search and (theirs or _is_fetched(part)):
            return "The web is closed for this task."
        if not all(str(tool["type"]).startswith("web_search") for tool in theirs):
            return "Of the provider's own tools, only web search may be used."
    return None


def _runs_at_provider(tool: Any) -> bool:
    if not isinstance(tool, dict):
        return False
    kind = tool.get("type")
    if kind == "tool_search":
        return bool(tool.get("execution") != "client")
    return not isinstance(kind, str | None) or kind not in _OWN_TOOL_TYPES


def _is_fetched(part: dict[str, Any]) -> bool:
    """An image or file that the provider would download from an address."""
    addresses = [part.get("image_url"), part.get("file_url")]
    return part.get("type") == "url" or any(
        address and not str(address).startswith("data:") for address in addresses
    )


def _objects(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    waiting: list[Any] = [body]
    while waiting:
        value = waiting.pop()
        if not isinstance(value, dict):
            waiting.extend(_list(value))
            continue
        yield value
        # A tool call's input is the model's own earlier words.
        own_words = value is not body and value.get("type") == "tool_use"
        passed_over = ("input",) if own_words else _SCHEMAS
        waiting.extend(item for name, item in value.items() if name not in passed_over)


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
