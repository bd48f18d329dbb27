"""OpenAI's Responses API."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from typing import Literal

from workers.scripted.script import Call, Conversation, HttpError, Json, ModelRequest, Shell, Stop
from workers.scripted.wire import blocks, count_tokens, new_id, text_of, words

ERROR_CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}
INCOMPLETE = {"length": {"reason": "max_output_tokens"}, "refusal": {"reason": "content_filter"}}

# In code mode Codex offers one tool, which runs JavaScript and describes the others in headings.
CODE_TOOL = "exec"
MESSAGE_TOOL = "send_message_to_user_async"  # offered beside it
NESTED_TOOL = re.compile(r"^### `(\w+)`", re.MULTILINE)
NO_EARLY_YIELD = '// @exec: {"yield_time_ms": 600000}\n'
RUN_TO_END = """
let result = await tools.exec_command(%s);
text(result);
while (result.session_id != null) {
  result = await tools.write_stdin({session_id: result.session_id, yield_time_ms: 30000});
  text(result);
}"""


class Responses:
    name: Literal["anthropic", "openai"] = "openai"
    wrong_key = "Incorrect API key provided."

    def read(self, body: Json) -> Conversation:
        conversation = Conversation(tools=list(_tool_names(body.get("tools") or [])))
        conversation.add_text("system", body.get("instructions") or "")
        given = body["input"]
        items: list[Json] = (
            [{"role": "user", "content": given}] if isinstance(given, str) else given
        )
        for item in items:
            match item.get("type", "message"):
                case "message":
                    for block in blocks(item["content"]):
                        conversation.add_text(item["role"], block.get("text", ""))
                case "additional_tools":
                    conversation.tools.extend(_tool_names(item["tools"]))
                case "function_call" | "custom_tool_call":
                    conversation.calls_made += 1
                case "function_call_output" | "custom_tool_call_output":
                    conversation.add_result(text_of(item["output"]))
        return conversation

    def response(
        self, request: ModelRequest, text: str, calls: Sequence[Call | Shell], stop: Stop
    ) -> Json:
        output = [_call_item(request, call) for call in calls] or [_message_item(text)]
        tokens_in, tokens_out = count_tokens(request.prompt), count_tokens(output)
        return {
            "id": new_id("resp"),
            "object": "response",
            "created_at": int(time.time()),
            "status": "completed" if stop == "end" else "incomplete",
            "incomplete_details": INCOMPLETE.get(stop),
            "model": request.model,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": tokens_in,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": tokens_out,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": tokens_in + tokens_out,
            },
        }

    def events(self, response: Json) -> Iterator[Json]:
        opening = response | {"status": "in_progress", "output": []}
        opening |= dict.fromkeys(["usage", "incomplete_details"])
        events: list[Json] = [{"type": "response.created", "response": opening}]
        for index, item in enumerate(response["output"]):
            events += [event | {"output_index": index} for event in _item_events(item)]
        events.append({"type": f"response.{response['status']}", "response": response})
        return (event | {"sequence_number": number} for number, event in enumerate(events))

    def error(self, error: HttpError) -> Json:
        kind = "server_error" if error.status >= 500 else "invalid_request_error"
        code = error.code or ERROR_CODES.get(error.status)
        return {"error": {"message": error.message, "type": kind, "param": None, "code": code}}

    def error_event(self, response: Json, error: HttpError) -> Json:
        told = self.error(error)["error"]
        reason = {"code": told["code"] or told["type"], "message": error.message}
        failed = response | {"status": "failed", "error": reason, "output": [], "usage": None}
        return {"type": "response.failed", "response": failed, "sequence_number": 1}


def _tool_names(tools: list[Json]) -> Iterator[str]:
    for tool in tools:
        if tool["type"] == "namespace":
            yield from _tool_names(tool["tools"])
            continue
        yield tool.get("name") or tool["type"]
        if tool.get("name") == CODE_TOOL:
            yield from NESTED_TOOL.findall(tool["description"])


def _message_item(text: str) -> Json:
    return {
        "type": "message",
        "id": new_id("msg"),
        "status": "completed",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text, "annotations": []}],
    }


def _call_item(request: ModelRequest, call: Call | Shell) -> Json:
    to_end = isinstance(call, Shell) and not call.background
    if isinstance(call, Shell):
        call = Call(
            "exec_command", {"cmd": call.command, "yield_time_ms": 30000 if to_end else 250}
        )
    arguments = json.dumps(call.arguments)
    item = {"call_id": new_id("call"), "status": "completed"}
    if CODE_TOOL not in request.tools or call.name == MESSAGE_TOOL:
        function = {"type": "function_call", "name": call.name, "arguments": arguments}
        return item | function | {"id": new_id("fc")}
    code = RUN_TO_END % arguments if to_end else f"text(await tools.{call.name}({arguments}));"
    script = {"type": "custom_tool_call", "name": CODE_TOOL, "input": NO_EARLY_YIELD + code}
    return item | script | {"id": new_id("ctc")}


def _item_events(item: Json) -> Iterator[Json]:
    begun = item | {"status": "in_progress"}
    if item["type"] == "message":
        [part] = item["content"]
        at = {"item_id": item["id"], "content_index": 0}
        yield {"type": "response.output_item.added", "item": begun | {"content": []}}
        yield {"type": "response.content_part.added", "part": part | {"text": ""}, **at}
        for word in words(part["text"]):
            yield {"type": "response.output_text.delta", "delta": word, "logprobs": [], **at}
        yield {"type": "response.output_text.done", "text": part["text"], "logprobs": [], **at}
        yield {"type": "response.content_part.done", "part": part, **at}
    else:
        field = "arguments" if item["type"] == "function_call" else "input"
        stem = f"response.{item['type']}_{field}"
        yield {"type": "response.output_item.added", "item": begun | {field: ""}}
        yield {"type": f"{stem}.delta", "item_id": item["id"], "delta": item[field]}
        yield {"type": f"{stem}.done", "item_id": item["id"], field: item[field]}
    yield {"type": "response.output_item.done", "item": item}
