"""The JSON Schemas that children answer in. An agent writes them, so their cost is bounded."""

import json
import re
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match

MAX_SCHEMA_CHARS = 10_000
# References can be fetched or nested without end, and a pattern can take hours to match.
_COSTLY = re.compile(r'"(\$ref|\$dynamicRef|pattern)": "|"patternProperties":')
_FENCED = re.compile(r"```(?:json)?\n(.*)\n```", re.DOTALL)


def problem_with_schema(schema: dict[str, Any]) -> str | None:
    text = json.dumps(schema)
    if len(text) > MAX_SCHEMA_CHARS or _COSTLY.search(text) or "\\u0000" in text:
        return f"A schema has {MAX_SCHEMA_CHARS} characters at most, and no $ref or pattern."
    try:
        Draft202012Validator.check_schema(schema)
    except (SchemaError, RecursionError) as error:
        return f"That is not a JSON Schema: {str(error)[:300]}"
    return None


def value_in(report: str, schema: dict[str, Any]) -> Any:
    """Raises a ValueError that tells the agent what is wrong."""
    fenced = _FENCED.fullmatch(report.strip())
    try:
        value = msgspec.json.decode((fenced[1] if fenced else report).replace("\\u0000", ""))
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"The last message is not JSON: {error}") from None
    if fault := best_match(Draft202012Validator(schema).iter_errors(value)):
        raise ValueError(
            f"The result does not fit its schema at {fault.json_path}: {fault.message[:300]}"
        )
    return value
