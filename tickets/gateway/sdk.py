"""Both makers' APIs, through pydantic-ai."""

import asyncio
import json
from functools import lru_cache
from typing import Any

import httpx2
from genai_prices import Usage
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelRequest, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from tickets.gateway import apis
from tickets.gateway.errors import CUT, DECLINED, retry_after
from tickets.gateway.ledger import Caller
from tickets.gateway.models import Engine
from tickets.gateway.questions import Answer, CallFailed, Question

MAX_OUTPUT_TOKENS = 8192
# The clients insist on a key, also for a server that needs none.
_NO_KEY = "none"


async def request(caller: Caller, question: Question, answer: Answer, streamed: bool) -> None:
    """Fill `answer`, or raise CallFailed."""
    engine = caller.engine
    model = model_of(engine)
    messages = [ModelRequest.user_text_prompt(question.text, instructions=question.instructions)]
    settings = ModelSettings(
        max_tokens=MAX_OUTPUT_TOKENS,
        extra_headers={apis.ROLE_HEADER: caller.role.value},
        # Tools and instructions are the same in every call. The text is never sent twice.
        cache={"messages": False},
    )
    if question.low_reasoning:
        settings["thinking"] = "low"
    parameters = ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=tool["name"],
                description=tool["description"],
                parameters_json_schema=tool["schema"],
                strict=False,
            )
            for tool in question.tools
        ]
    )
    options: dict[str, Any] = {"model_settings": settings, "model_request_parameters": parameters}
    stream = None
    try:
        async with asyncio.timeout(question.timeout_seconds):
            if streamed:
                async with model_request_stream(model, messages, **options) as stream:
                    async for _ in stream:
                        answer.text = stream.get().text or ""
                    response = stream.get()
            else:
                response = await model_request(model, messages, **options)
    except ModelHTTPError as error:
        # An error event in mid-stream is reported under the stream's own status.
        status = error.status_code if error.status_code != 200 else None
        raise CallFailed(status, _as_sent(error.body), retry_after(error.headers or {})) from error
    except TimeoutError as error:
        late = f"No whole answer came within {question.timeout_seconds:g} seconds."
        raise CallFailed(None, late) from error
    except Exception as error:  # a server that is nearly compatible can break the client anywhere
        raise CallFailed(None, f"{type(error).__name__}: {error}") from error
    finally:
        if stream:  # what a broken or abandoned stream has used is charged too
            answer.usage = Usage.from_raw(stream.get().usage)
    answer.usage = Usage.from_raw(response.usage)
    if streamed and response.finish_reason is None:
        raise CallFailed(None, CUT)
    _copy(response, answer)


def _copy(response: ModelResponse, answer: Answer) -> None:
    answer.text = response.text or ""
    answer.tool_calls = [(call.tool_name, call.args) for call in response.tool_calls]
    match response.finish_reason:
        case "content_filter":
            raise CallFailed(None, DECLINED)
        case "error":
            raise CallFailed(None, _as_sent(response.provider_details))
        case "length":  # half a plan is no plan, and half an answer must look like one
            answer.text = f"{answer.text} …" if answer.text and not answer.tool_calls else ""
            answer.tool_calls = []


def _as_sent(error: object) -> str:
    return error if isinstance(error, str) else json.dumps(error, ensure_ascii=False, default=str)


def model_of(engine: Engine) -> Model:
    return _model(engine.name, engine.model, apis.base_url(engine), engine.key() or _NO_KEY)


@lru_cache(maxsize=32)
def _model(engine: str, model: str, base_url: str, key: str) -> Model:
    """No client retries by itself, and none follows a redirect with the key.

    Each maker's package takes a second and tens of megabytes, so only the one in use is imported.
    """
    timeout = httpx2.Timeout(apis.READ_TIMEOUT_SECONDS, connect=apis.CONNECT_TIMEOUT_SECONDS)
    limits = httpx2.Limits(max_connections=None, keepalive_expiry=apis.KEEP_ALIVE_SECONDS)
    http = httpx2.AsyncClient(timeout=timeout, limits=limits)
    options: dict[str, Any] = {
        "api_key": key,
        "max_retries": 0,
        "timeout": timeout,
        "http_client": http,
    }
    if engine == Engine.Name.CLAUDE:
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        claude = AsyncAnthropic(base_url=base_url, **options)
        return AnthropicModel(model, provider=AnthropicProvider(anthropic_client=claude))
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(openai_client=AsyncOpenAI(base_url=f"{base_url}/v1", **options))
    unstored = OpenAIResponsesModelSettings(openai_store=False)
    return OpenAIResponsesModel(model, provider=provider, settings=unstored)
