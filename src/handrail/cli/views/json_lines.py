"""One event a line, for programs."""

from __future__ import annotations

import json
import sys

from handrail.cli.views.base import View
from handrail.protocol.errors import HandrailError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.rpc.client import Json


def print_json(value: object) -> None:
    sys.stdout.write(json.dumps(value) + "\n")
    sys.stdout.flush()


def print_result(item: Json) -> None:
    print_json({name: value for name, value in item.items() if name not in ("id", "task", "at")})


def print_missing_result(error: BaseException, chat: str | None) -> None:
    """Stands in for the engine's result, so that a reader can always rely on the last line."""
    status = "cancelled" if isinstance(error, KeyboardInterrupt) else "failed"
    reason = str(error) or "Interrupted."
    usage = {"input_tokens": 0, "cached_input_tokens": 0, "output_tokens": 0}
    outcome = {"type": "result", "status": status, "reason": reason, "chat": chat, "text": ""}
    spending = {"usage": usage, "cost_usd": None, "cap": None, "raise_to": None, "estimated": False}
    code = error.code if isinstance(error, HandrailError) else None
    print_json({**outcome, "code": code, "files": [], "commands": [], **spending})


class JsonView(View):
    def upsert(self, item: Json) -> None:
        print_result(item) if item["type"] == "result" else print_json(item)

    def state(self, state: Json) -> None:
        print_json({"type": "state", **state})

    def delta(self, id: int, text: str) -> None:
        print_json({"type": "delta", "id": id, "text": text})

    def discard(self, id: int) -> None:
        print_json({"type": "discard", "id": id})
