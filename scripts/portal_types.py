"""Prints the OpenAPI document as TypeScript. Run it through scripts/generate-types."""

import json
import re
from typing import Any

from typescript_types import interface

from handrail.server.app import create_app

Schema = dict[str, Any]
_PLAIN = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean"}


def name_of(component: str) -> str:
    return re.sub(r"\W|_", "", component)


def typed(schema: Schema) -> str:
    match schema:
        case {"$ref": reference}:
            return name_of(reference.rpartition("/")[2])
        case {"anyOf": options} | {"oneOf": options}:
            return " | ".join(dict.fromkeys(map(typed, options)))
        case {"const": value}:
            return json.dumps(value)
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"type": "array", "items": items}:
            return f"({item})[]" if " | " in (item := typed(items)) else f"{item}[]"
        case {"properties": _}:
            return f"{{ {'; '.join(members(schema))} }}"
        case {"patternProperties": dict(patterns)}:
            return f"Record<string, {typed({'anyOf': patterns.values()})}>"
        case {"additionalProperties": dict(values)}:
            return f"Record<string, {typed(values)}>"
        case {"type": "null"}:
            return "null"
        case {"type": str(kind)} if kind in _PLAIN:
            return _PLAIN[kind]
    return "unknown"


def members(schema: Schema) -> list[str]:
    required = schema.get("required", [])
    return [
        f"{json.dumps(name) if '-' in name else name}{'' if name in required else '?'}: {typed(of)}"
        for name, of in schema["properties"].items()
    ]


def json_in(carrier: Schema) -> str:
    content = carrier.get("content", {}).get("application/json")
    return typed(content["schema"]) if content else "undefined"


def route(method: str, path: str, operation: Schema) -> str:
    given = [p for p in operation.get("parameters", []) if p["in"] in ("path", "query")]
    parameters = {
        "properties": {parameter["name"]: parameter["schema"] for parameter in given},
        "required": [parameter["name"] for parameter in given if parameter["required"]],
    }
    success = operation["responses"][min(operation["responses"])]
    parts = [
        f"params: {typed(parameters) if given else 'object'}",
        f"body: {json_in(operation.get('requestBody', {}))}",
        f"answer: {json_in(success)}",
    ]
    return f'"{method.upper()} {path}": {{ {"; ".join(parts)} }}'


def declaration(name: str, schema: Schema) -> str:
    if "properties" in schema:
        return interface(name, members(schema))
    return f"export type {name} = {typed(schema)};"


def generate() -> str:
    document = create_app().openapi()
    routes = [
        route(method, path, operation)
        for path, methods in sorted(document["paths"].items())
        for method, operation in sorted(methods.items())
    ]
    schemas = {name_of(name): of for name, of in document["components"]["schemas"].items()}
    blocks = [
        "// Generated from the server's OpenAPI document by scripts/generate-types. Do not edit.",
        interface("Routes", routes),
    ]
    return "\n\n".join(blocks + [declaration(name, schemas[name]) for name in sorted(schemas)])


if __name__ == "__main__":
    print(generate())
