"""From a command line to a request and its target."""

from __future__ import annotations

import json
import os
import re
import sys
from argparse import ArgumentTypeError, Namespace

from handrail.bridge.link import DEFAULT_TIMEOUT_MS, MAX_REQUEST_BYTES, MAX_TIMEOUT_MS, TOO_LARGE
from handrail.cli.arguments import Parser
from handrail.protocol.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.bridge.registry import Json

_MAX_SCRIPT_BYTES = 4 * MAX_REQUEST_BYTES  # as UTF-32
_SURVEY_TIMEOUT_MS = 5000  # a frozen window is a finding, not something to wait out


def add_shared_options(parser: Parser, is_survey: bool) -> None:
    timeout = _SURVEY_TIMEOUT_MS if is_survey else DEFAULT_TIMEOUT_MS
    parser.add_argument(
        "--timeout",
        type=_milliseconds,
        default=timeout,
        metavar="MS",
        help=f"in milliseconds, or seconds as in 5s (default: {timeout // 1000}s)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--window", metavar="ID", help="see `handrail editor windows`")
    where.add_argument("--workspace", metavar="PATH", help="the window that has this path open")
    where.add_argument("--all", action="store_true", help="every window")


def target(options: Namespace) -> object:
    if options.window is not None:
        return {"windowId": options.window}
    if options.workspace is not None:
        return {"workspace": options.workspace}
    return "all" if options.all else "current"


def parse(action: str, parser: Parser, argv: list[str]) -> tuple[Namespace, Json]:
    read = {"info": _info, "eval": _eval, "api": _api, "jobs": _jobs}[action]
    options, request = read(parser, argv)
    return options, {"id": os.urandom(4).hex(), "timeoutMs": options.timeout, **request}


def _info(parser: Parser, argv: list[str]) -> tuple[Namespace, Json]:
    return parser.parse_args(argv), {"op": "info"}


def _eval(parser: Parser, argv: list[str]) -> tuple[Namespace, Json]:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--code", help="an expression, an async function's body, or a function")
    source.add_argument("--file", default="-", help="holds the code (default: standard input)")
    parser.add_argument("--input", metavar="JSON", help="what the code gets as `input`")
    options = parser.parse_args(argv)
    request: Json = {"op": "eval"}
    if options.input is not None:
        try:
            request["input"] = json.loads(options.input)
        except (ValueError, RecursionError) as error:
            parser.error(f"--input is not JSON ({error}). A string needs its double quotes")
    request["code"] = _script(options.file) if options.code is None else options.code
    if not request["code"].strip():
        parser.error("the code is empty")
    return options, request


def _api(parser: Parser, argv: list[str]) -> tuple[Namespace, Json]:
    parser.add_argument("--find", metavar="WORDS", help="without it, all declarations are printed")
    parser.add_argument("--commands", action="store_true", help="list command ids instead")
    options = parser.parse_args(argv)
    query = {} if options.find is None else {"query": options.find}
    op = "commands" if options.commands else "find" if query else "declarations"
    return options, {"op": f"api.{op}", **query}


def _jobs(parser: Parser, argv: list[str]) -> tuple[Namespace, Json]:
    actions = ["list", "get", "cancel", "dispose"]
    parser.add_argument("action", nargs="?", choices=actions, default="list")
    parser.add_argument("id", nargs="?", metavar="ID", help="the job")
    options = parser.parse_intermixed_args(argv)
    if options.action == "list":
        return options, {"op": "jobs.list"}
    if not options.id:
        parser.error(f"name the job: handrail editor jobs {options.action} ID")
    return options, {"op": f"jobs.{options.action}", "jobId": options.id}


def _script(file: str) -> str:
    name = "standard input" if file == "-" else file
    if file == "-" and os.isatty(0):
        raise UsageError("Give the code with --code or --file, or pipe it in.")
    try:
        with sys.stdin.buffer if file == "-" else open(file, "rb") as stream:
            raw = stream.read(_MAX_SCRIPT_BYTES + 1)
        if len(raw) > _MAX_SCRIPT_BYTES:
            raise UsageError(TOO_LARGE)
        return raw.decode(json.detect_encoding(raw))
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. Check that path.") from None
    except UnicodeError as error:
        raise UsageError(f"Cannot read {name}: {error}. Save it as UTF-8.") from None


def _milliseconds(text: str) -> int:
    given = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)(ms|s)?", text)
    number = round(float(given[1]) * (1000 if given[2] == "s" else 1)) if given else 0
    if not 0 < number <= MAX_TIMEOUT_MS:
        raise ArgumentTypeError(f"{text!r} is not a time from 1 ms to 300 s, such as 500 or 5s")
    return number
