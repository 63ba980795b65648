"""What a window answered, for people and for programs."""

from __future__ import annotations

import json

from handrail.cli.text import exact, show, warn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.bridge.registry import Json


def print_envelope(envelope: Json) -> None:
    print(json.dumps(envelope), flush=True)


def print_reply(reply: Json, as_envelope: bool, is_from_all: bool = False) -> None:
    if as_envelope:
        print_envelope(reply)
    elif "error" in reply:
        _print_error(reply["error"])
    elif is_from_all:
        _print_value({each["windowId"]: each["value"] for each in reply["value"] if each["ok"]})
        for each in reply["value"]:
            if not each["ok"]:
                _print_error(each["error"], f"window {each['windowId']}: ")
    elif reply["value"] != {"$type": "undefined"}:
        _print_value(reply["value"])


def _print_value(value: object) -> None:
    if isinstance(value, str):
        return show(value.removesuffix("\n"))
    text = json.dumps(value, indent=2, ensure_ascii=False)
    # Only JSON's own escapes keep it both harmless to a terminal and valid.
    return print(text if exact(text) == text else json.dumps(value, indent=2))


def _print_error(error: Json, source: str = "") -> None:
    lines = [f"handrail: {source}{error['message']}", error.get("stack")]
    warn("\n".join(filter(None, lines)))
