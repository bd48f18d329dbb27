"""The OpenAPI schema as a page, drawn on the server like every other."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator

Schema = dict[str, Any]


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    # The name of the object that it holds, if it holds one.
    link: str
    is_required: bool = False
    description: str = ""


def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html", _contents())


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_document(), content_type="application/vnd.oai.openapi+json")


@cache
def _document() -> Schema:
    with translation.override("en"):
        document: Schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return document


@cache
def _contents() -> dict[str, Any]:
    document = _document()
    shapes: dict[str, Schema] = document["components"]["schemas"]
    groups: dict[str, list[dict[str, Any]]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            call = {"method": method.upper(), "path": path, **_describe(operation, shapes)}
            groups.setdefault(operation["tags"][0], []).append(call)
    held = {field.link for shape in shapes.values() for field in _fields(shape, shapes)}
    objects = {name: _fields(shapes[name], shapes) for name in sorted(held - {""})}
    return {"groups": sorted(groups.items()), "objects": objects.items()}


def _describe(operation: Schema, shapes: dict[str, Schema]) -> dict[str, Any]:
    def contents(part: Schema) -> dict[str, Any]:
        media_type, content = next(iter(part.get("content", {"": {}}).items()))
        return {"media_type": media_type, "fields": _fields(content.get("schema", {}), shapes)}

    parameters = [
        _field(each["name"], each | each["schema"], shapes, each.get("required", False))
        for each in operation.get("parameters", [])
        if each["in"] == "query"
    ]
    return {
        "description": operation.get("description", ""),
        "parameters": parameters,
        "body": contents(operation.get("requestBody", {})),
        "answers": [(status, contents(each)) for status, each in operation["responses"].items()],
    }


def _fields(schema: Schema, shapes: dict[str, Schema]) -> list[Field]:
    shape = shapes.get(_named(schema), schema)
    return [
        _field(name, each, shapes, name in shape.get("required", []))
        for name, each in shape.get("properties", {}).items()
    ]


def _field(name: str, schema: Schema, shapes: dict[str, Schema], is_required: bool) -> Field:
    item: Schema = schema.get("items", schema)
    shape: Schema = shapes.get(_named(item), item)
    link = _named(item) if "properties" in shape else ""
    choices = " | ".join(str(each) for each in shape.get("enum", []))
    kind = link or choices or shape.get("format") or shape.get("type", "any")
    kind = f"[{kind}]" if "items" in schema else kind
    return Field(
        name=name,
        type=f"{kind} | null" if schema.get("nullable") else kind,
        link=link,
        is_required=is_required,
        description=schema.get("description", ""),
    )


def _named(schema: Schema) -> str:
    first = (schema.get("allOf") or schema.get("oneOf") or [schema])[0]
    return str(first.get("$ref", "")).rpartition("/")[2]
