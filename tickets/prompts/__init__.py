"""Prompts are the text files in this folder."""

import json
from functools import cache
from importlib.resources import files
from string import Template


def prompt(name: str, /, **values: object) -> str:
    return _template(name).substitute(values).strip()


def as_material(value: object) -> str:
    """Other people's text as JSON, where no line of it can pass for a line of the prompt."""
    # A file name on disk need not be valid text.
    return json.dumps(value, ensure_ascii=False, indent=1).encode(errors="replace").decode()


@cache
def _template(name: str) -> Template:
    return Template(files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8"))
