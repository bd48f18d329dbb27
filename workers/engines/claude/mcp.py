"""As much of an MCP server as it takes to offer `Boot.tools`."""

from workers.engines.base import METHOD_NOT_FOUND, Listener, describe
from workers.engines.claude.config import MCP_SERVER
from workers.engines.process import Json
from workers.protocol import VERSION, Tool


async def respond(request: Json, tools: list[Tool], listener: Listener) -> Json:
    parameters = request.get("params", {})
    result: Json
    match request.get("method"):
        case _ if "id" not in request:  # a notification, which Claude Code wants confirmed
            return {"jsonrpc": "2.0", "result": {}}
        case "initialize":
            result = {
                "protocolVersion": parameters["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": MCP_SERVER, "version": str(VERSION)},
            }
        case "tools/list":
            result = {"tools": [describe(tool) for tool in tools]}
        case "tools/call":
            answer = await listener.call(parameters["name"], parameters.get("arguments", {}))
            content = [{"type": "text", "text": answer["text"]}]
            result = {"content": content, "isError": not answer["ok"]}
        case _:
            return {"jsonrpc": "2.0", "id": request["id"], "error": METHOD_NOT_FOUND}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}
