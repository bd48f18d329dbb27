"""The makers' own client libraries are the judges of the scripted model's two dialects."""

import asyncio

import anthropic
import openai
import pytest
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from workers.scripted import Call, Calls, HttpError, ScriptedModel, Text, in_order

pytestmark = pytest.mark.parametrize("api", ["anthropic", "openai"])
both_ways = pytest.mark.parametrize("stream", [True, False])


def ask(model, api, stream=False, key="right"):
    async def call():
        options = {"api_key": key, "max_retries": 0, "default_headers": {"X-Axit-Role": "planner"}}
        if api == "anthropic":
            client = anthropic.AsyncAnthropic(base_url=model.url, timeout=10, **options)
            remote = AnthropicModel("small", provider=AnthropicProvider(anthropic_client=client))
        else:
            client = openai.AsyncOpenAI(base_url=f"{model.url}/v1", **options)
            remote = OpenAIResponsesModel("small", provider=OpenAIProvider(openai_client=client))
        messages = [ModelRequest.user_text_prompt("Plan it", instructions="Be brief")]
        async with client:
            if not stream:
                return await model_request(remote, messages)
            async with model_request_stream(remote, messages) as response:
                async for _ in response:
                    pass
                return response.get()

    return asyncio.run(call())


@both_ways
def test_text_arrives_whole_with_its_usage(api, stream):
    with ScriptedModel(in_order(Text(" 안녕하세요,  여러분\n", bytewise=True))) as model:
        response = ask(model, api, stream)
    assert response.text == " 안녕하세요,  여러분\n"
    assert response.usage.input_tokens > 0
    assert response.usage.output_tokens > 1
    [request] = model.requests
    assert (request.role, request.api, request.user_texts) == ("planner", api, ["Plan it"])
    assert "Be brief" in request.prompt


@both_ways
def test_several_calls_arrive_in_one_reply(api, stream):
    reply = Calls([Call("plan", {"title": "하나"}), Call("plan", {"title": "둘"})])
    with ScriptedModel(lambda request: reply) as model:
        calls = ask(model, api, stream).tool_calls
    assert [call.args_as_dict() for call in calls] == [{"title": "하나"}, {"title": "둘"}]


def test_a_wrong_key_is_refused_before_the_script_is_asked(api):
    with ScriptedModel(in_order(HttpError(429)), key="right") as model:
        with pytest.raises(ModelHTTPError, match="401"):
            ask(model, api, key="wrong")
        assert model.requests == []
        with pytest.raises(ModelHTTPError, match="429"):
            ask(model, api)
