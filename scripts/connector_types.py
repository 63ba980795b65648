"""Prints the browser connector's wire as TypeScript. Run it through scripts/generate-types."""

import json

from typescript_types import Declarations

from handrail.protocol import connector

CONSTANTS = ("SOCKET_PATH", "PAIRING_PREFIX", "MAX_MESSAGE_BYTES")
UNIONS = ("Obstacle", "FromConnector", "FromBroker")


def generate() -> str:
    types = Declarations()
    blocks = [
        "// Generated from src/handrail/protocol by scripts/generate-types. Do not edit.",
        *(f"export const {name} = {json.dumps(getattr(connector, name))};" for name in CONSTANTS),
        *(f"export type {name} = {types.name(getattr(connector, name))};" for name in UNIONS),
    ]
    return "\n\n".join(blocks + [types.structs[name] for name in sorted(types.structs)])


if __name__ == "__main__":
    print(generate())
