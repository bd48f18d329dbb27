"""Claude Code's command line and environment."""

import json

from workers.engines.spawn import (
    API_PATIENCE_MS,
    API_RETRIES,
    GATEWAY_URL,
    Command,
    make_config_folder,
    write_config,
)
from workers.protocol import Boot

MCP_SERVER = "axit"
OWN_TOOLS = "Bash,Read,Edit,Write"
TOOL_PATIENCE_MS = 7_200_000
MAX_OUTPUT_TOKENS = 32_000  # its own default for a model that it does not know

SWITCHED_ON = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",  # it is kept beside the conversations, and loaded unasked
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS",  # its `git status` would obey the folder's git config
    "CLAUDE_CODE_NO_MODEL_FALLBACK",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
)
# The gateway admits one model, so side calls have to use it too.
MODEL_VARIABLES = (
    "ANTHROPIC_DEFAULT_FABLE_MODEL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL",
    "CLAUDE_CODE_WEB_SEARCH_MODEL",
)


def prepare(binary: str, boot: Boot) -> Command:
    folder = make_config_folder("claude", conversations="projects")
    instructions = f"{folder}/instructions.txt"
    write_config(instructions, boot["instructions"])
    # A server of the type "sdk" is reached over the engine's own input and output.
    servers = {"mcpServers": {MCP_SERVER: {"type": "sdk", "name": MCP_SERVER}}}
    tools = f"{OWN_TOOLS},WebSearch" if boot["web_search"] else OWN_TOOLS
    argv = [
        binary,
        "--print",
        "--verbose",
        "--include-partial-messages",  # they show when the model begins to answer
        "--input-format=stream-json",
        "--output-format=stream-json",
        "--permission-mode=bypassPermissions",
        "--setting-sources=",
        "--strict-mcp-config",
        "--disable-slash-commands",
        "--system-prompt-snapshot=off",
        f"--mcp-config={json.dumps(servers)}",
        f"--tools={tools}",
        f"--model={boot['model']}",
        f"--append-system-prompt-file={instructions}",
    ]
    if boot["reasoning"]:
        argv.append(f"--effort={boot['reasoning']}")
    if boot["session"]:
        argv.append(f"--resume={boot['session']}")
    environment = {
        "CLAUDE_CONFIG_DIR": folder,
        "ANTHROPIC_BASE_URL": GATEWAY_URL,
        "ANTHROPIC_API_KEY": boot["token"],
        "CLAUDE_CODE_MAX_RETRIES": str(API_RETRIES),
        "API_TIMEOUT_MS": str(API_PATIENCE_MS),
        "API_FORCE_IDLE_TIMEOUT": "0",
        "MCP_TOOL_TIMEOUT": str(TOOL_PATIENCE_MS),
        "ENABLE_TOOL_SEARCH": "false",
        **dict.fromkeys(SWITCHED_ON, "1"),
        **dict.fromkeys(MODEL_VARIABLES, boot["model"]),
    }
    if context := boot["context_tokens"]:
        environment["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(context)
        # It keeps this much of the context free, and would otherwise compact at every step.
        environment["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(min(context // 8, MAX_OUTPUT_TOKENS))
    return Command(argv, environment)
