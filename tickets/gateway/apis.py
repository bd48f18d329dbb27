"""What differs between the two makers' HTTP APIs."""

from dataclasses import dataclass

from tickets.gateway.models import Engine


@dataclass(frozen=True)
class Api:
    home: str
    inference_path: str
    free_paths: tuple[str, ...]  # allowed, but nothing is charged for them
    search_paths: tuple[str, ...]  # likewise, but only while the web is open
    key_header: tuple[str, str]  # its name, and what stands before the key
    provider: str  # the names under which genai-prices knows it
    flavor: str
    last_events: tuple[str, ...]  # one of them ends a whole stream
    final_status: int  # the refusal that this engine's CLI does not retry


APIS: dict[str, Api] = {
    Engine.Name.CLAUDE: Api(
        home="https://api.anthropic.com",
        inference_path="/v1/messages",
        free_paths=("/v1/messages/count_tokens",),
        search_paths=(),
        key_header=("x-api-key", ""),
        provider="anthropic",
        flavor="default",
        last_events=("message_stop",),
        final_status=402,
    ),
    Engine.Name.CODEX: Api(
        home="https://api.openai.com",
        inference_path="/v1/responses",
        free_paths=(),
        search_paths=("/v1/alpha/search",),
        key_header=("authorization", "Bearer "),
        provider="openai",
        flavor="responses",
        last_events=("response.completed", "response.incomplete"),
        final_status=400,
    ),
}

ROLE_HEADER = "X-Axit-Role"
# A local model sends nothing while it reads a long prompt.
READ_TIMEOUT_SECONDS = 600
CONNECT_TIMEOUT_SECONDS = 10
# Calls come further apart than the clients' few seconds, and each new connection costs a handshake.
KEEP_ALIVE_SECONDS = 60


def base_url(engine: Engine) -> str:
    return engine.base_url or APIS[engine.name].home
