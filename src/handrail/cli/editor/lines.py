"""`handrail editor rpc`: one envelope for each line, in order, whatever the line holds."""

from __future__ import annotations

import io
import json
import os
from argparse import Namespace
from collections.abc import Iterator

from handrail.bridge.client import Client
from handrail.bridge.errors import BridgeError
from handrail.bridge.link import MAX_REQUEST_BYTES, TOO_LARGE
from handrail.cli import exits
from handrail.cli.editor import requests
from handrail.cli.editor.printing import print_envelope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.bridge.registry import Json


def serve(options: Namespace) -> int:
    client, usual, status = Client(os.environ), requests.target(options), exits.DONE
    for number, line in enumerate(_lines(), 1):
        if line.isspace():
            continue
        try:
            request = {"id": str(number), "timeoutMs": options.timeout, **_parsed(line, number)}
        except BridgeError as error:
            reply = error.envelope(None)
        else:
            target = request.pop("target", usual)
            reply = client.send(request, target)
        print_envelope(reply)
        status = status if reply["ok"] else exits.FAILED
    return status


def _lines() -> Iterator[str]:
    """Of a line that is too long, only the beginning."""
    with open(0, "rb", closefd=False) as raw:
        encoding = json.detect_encoding(raw.peek(4)[:4])
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        stream = io.TextIOWrapper(raw, encoding, errors, newline="\n")
        while line := stream.readline(MAX_REQUEST_BYTES + 1):
            yield line
            while line and not line.endswith("\n"):
                line = stream.readline(MAX_REQUEST_BYTES)


def _parsed(line: str, number: int) -> Json:
    if len(line) > MAX_REQUEST_BYTES:
        raise BridgeError("request-too-large", f"Line {number} is too long. {TOO_LARGE}")
    try:
        request = json.loads(line.encode(errors="surrogateescape").decode())
    except (ValueError, RecursionError) as error:
        cause = f"Line {number} is not JSON in UTF-8: {error}."
        raise BridgeError("invalid-request", f"{cause} Write one request a line.") from None
    if not isinstance(request, dict):
        raise BridgeError("invalid-request", f"Line {number} must be a JSON object.")
    return request
