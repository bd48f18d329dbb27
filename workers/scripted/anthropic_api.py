"""Anthropic's Messages API."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from workers.scripted.script import Call, Conversation, HttpError, Json, ModelRequest, Shell, Stop
from workers.scripted.wire import blocks, count_tokens, new_id, text_of, words

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
STOP_REASONS = {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"}

# How Claude Code words a message that arrives while a tool runs.
MID_TURN = re.compile(r"while you were working:\n(.*?)\n\nThis is how Claude Code", re.DOTALL)


class Messages:
    name: Literal["anthropic", "openai"] = "anthropic"
    wrong_key = "invalid x-api-key"

    def read(self, body: Json) -> Conversation:
        conversation = Conversation(tools=[tool["name"] for tool in body.get("tools", [])])
        conversation.add_text("system", text_of(body.get("system", "")))
        for message in body["messages"]:
            for block in blocks(message["content"]):
                match block["type"]:
                    case "text":
                        conversation.add_text(message["role"], block["text"])
                        conversation.add_mid_turn(MID_TURN.findall(block["text"]))
                    case "tool_use":
                        conversation.calls_made += 1
                    case "tool_result":
                        result = text_of(block.get("content", ""))
                        conversation.add_result(result)
                        conversation.add_mid_turn(MID_TURN.findall(result))
        return conversation

    def response(
        self, request: ModelRequest, text: str, calls: Sequence[Call | Shell], stop: Stop
    ) -> Json:
        content = [_tool_use(request, call) for call in calls] or [{"type": "text", "text": text}]
        return {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": content,
            "stop_reason": "tool_use" if calls else STOP_REASONS[stop],
            "stop_sequence": None,
            "usage": {
                "input_tokens": count_tokens(request.prompt),
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": 0,
                "output_tokens": count_tokens(content),
            },
        }

    def events(self, response: Json) -> Iterator[Json]:
        usage = response["usage"]
        opening = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
        yield {"type": "message_start", "message": response | opening}
        for index, block in enumerate(response["content"]):
            if block["type"] == "text":
                empty = block | {"text": ""}
                deltas = [{"type": "text_delta", "text": word} for word in words(block["text"])]
            else:
                empty = block | {"input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
            yield {"type": "content_block_start", "index": index, "content_block": empty}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": response["stop_reason"], "stop_sequence": None},
            "usage": {"output_tokens": usage["output_tokens"]},
        }
        yield {"type": "message_stop"}

    def error(self, error: HttpError) -> Json:
        told = {"type": ERROR_TYPES.get(error.status, "api_error"), "message": error.message}
        details = {"details": {"error_code": error.code}} if error.code else {}
        return {"type": "error", "error": told | details}

    def error_event(self, response: Json, error: HttpError) -> Json:
        return self.error(error)


def _tool_use(request: ModelRequest, call: Call | Shell) -> Json:
    if isinstance(call, Shell):
        call = Call("Bash", {"command": call.command, "run_in_background": call.background})
    name = next((tool for tool in request.tools if tool.endswith(f"__{call.name}")), call.name)
    return {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": call.arguments}
