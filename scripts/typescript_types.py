"""Prints the engine's protocol as TypeScript. Run it through scripts/generate-types."""

import json
from collections.abc import Iterable, Mapping

from msgspec import inspect

from handrail.protocol import PROTOCOL_VERSION, events, items, methods
from handrail.protocol.inspectors import INSPECTORS
from handrail.protocol.methods import lm
from handrail.protocol.methods.base import Params
from handrail.protocol.methods.chats import ChatChanged
from handrail.protocol.methods.editor import EDITOR_METHODS
from handrail.protocol.methods.engine import EngineStatus
from handrail.protocol.methods.inspect import Progress

NOTIFICATIONS = {
    "chat/event": events.Event,
    "chat/changed": ChatChanged,
    "inspect/progress": Progress,
    **lm.NOTIFICATIONS,
    "engine/ready": EngineStatus,  # the first line from `handrail connect`
}


class Declarations:
    """Names a Python type in TypeScript, and declares each struct that it meets."""

    def __init__(self) -> None:
        self.structs: dict[str, str] = {}

    def name(self, annotation: object) -> str:
        return self._name(inspect.type_info(annotation))

    def methods(self, table: Mapping[str, tuple[type, type]]) -> list[str]:
        return [
            f'"{method}": {{ params: {self.name(params)}; result: {self.name(result)} }}'
            for method, (params, result) in table.items()
        ]

    def _name(self, kind: inspect.Type) -> str:
        match kind:
            case inspect.StrType() | inspect.BytesType():  # bytes travel as base64
                return "string"
            case inspect.IntType() | inspect.FloatType():
                return "number"
            case inspect.BoolType():
                return "boolean"
            case inspect.NoneType():
                return "null"
            case inspect.AnyType():
                return "unknown"
            case inspect.LiteralType():
                return " | ".join(json.dumps(value) for value in kind.values)
            case inspect.UnionType():
                return " | ".join(self._name(member) for member in kind.types)
            case inspect.CollectionType():
                item = self._name(kind.item_type)
                return f"({item})[]" if " | " in item else f"{item}[]"
            case inspect.DictType():
                return f"Record<string, {self._name(kind.value_type)}>"
            case inspect.StructType():
                return self._declare(kind)
        raise TypeError(f"{kind} has no TypeScript form. Add one to scripts/typescript_types.py.")

    def _declare(self, struct: inspect.StructType) -> str:
        name = struct.cls.__name__
        if name not in self.structs:
            self.structs[name] = ""  # a struct may contain itself
            # A client may leave out defaults. The engine sends them unless the struct omits them.
            sparse = issubclass(struct.cls, Params) or struct.cls.__struct_config__.omit_defaults
            members = [f"{struct.tag_field}: {json.dumps(struct.tag)}"] if struct.tag else []
            for field in struct.fields:
                mark = "?" if sparse and not field.required else ""
                members.append(f"{field.encode_name}{mark}: {self._name(field.type)}")
            self.structs[name] = interface(name, members)
        return name


def interface(name: str, members: Iterable[str]) -> str:
    body = "".join(f"  {member};\n" for member in members)
    if not body:
        return f"export type {name} = Record<string, never>;"
    return f"export interface {name} {{\n{body}}}"


def generate() -> str:
    types = Declarations()
    notifications = [f'"{key}": {types.name(kind)}' for key, kind in NOTIFICATIONS.items()]
    blocks = [
        "// Generated from src/handrail/protocol by scripts/generate-types. Do not edit.",
        f"export const PROTOCOL_VERSION = {PROTOCOL_VERSION};",
        f"export const INSPECTORS = {json.dumps(list(INSPECTORS))} as const;",
        interface("Methods", types.methods(methods.all_methods())),
        interface("EditorMethods", types.methods(EDITOR_METHODS | lm.EDITOR_METHODS)),
        interface("Notifications", notifications),
        f"export type Item = {types.name(items.Item)};",
        f"export type ChatEvent = {types.name(events.Event)};",
    ]
    return "\n\n".join(blocks + [types.structs[name] for name in sorted(types.structs)])


if __name__ == "__main__":
    print(generate())
