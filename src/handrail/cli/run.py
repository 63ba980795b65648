"""`handrail run`: one task in the current folder.

Without a terminal this path imports as little as it can: its start-up is part of every task.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable

from handrail.cli import exits
from handrail.cli.arguments import DEFAULT_ACCESS, Parser, task_settings
from handrail.cli.task import Task
from handrail.cli.text import say, show, warn
from handrail.cli.views.base import View
from handrail.cli.views.json_lines import JsonView, print_json, print_missing_result
from handrail.cli.workspace import connect_here, current_folder, has_keyboard
from handrail.protocol.errors import HandrailError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.rpc.client import Json

_SHAPE_THE_CONTEXT = (
    "prompt",
    "folders",
    "chat",
    "continue_latest",
    "ide_context",
    "agent",
    "pinned",
)


def main(argv: list[str]) -> int:
    try:
        options = _parser().parse_args(argv)
        params = _params(options)
        if options.show_context:
            return _show_context(params, options)
        task = Task(connect_here())
    except (HandrailError, KeyboardInterrupt) as error:
        if "--json" in argv:  # also when the other arguments cannot be parsed
            print_missing_result(error, None)
        raise
    return carry_out(task, params, options)


def carry_out(task: Task, params: Json, options: argparse.Namespace) -> int:
    if options.detach:
        return _detach(task, params, options.json)
    key = f"--key-env {options.key_env}" if options.key_env else "--ask-key" * options.ask_key
    return follow_to_the_end(task, options.json, lambda: task.start(params), key)


def follow_to_the_end(
    task: Task, as_json: bool, start: Callable[[], None] | None = None, key_option: str = ""
) -> int:
    try:
        result = task.follow(JsonView if as_json else view_for_people, start)
    except (HandrailError, KeyboardInterrupt) as error:
        if as_json:
            print_missing_result(error, task.chat)
        raise
    task.mention_jobs()
    if not as_json:
        task.mention_what_is_left(result, key_option)
    return exits.FOR_TASK[result["status"]]


def can_ask(options: argparse.Namespace) -> bool:
    return has_keyboard() and not options.json and not getattr(options, "detach", False)


def view_for_people() -> View:
    if sys.stdout.isatty():
        from handrail.cli.terminal.view import TerminalView

        return TerminalView()
    from handrail.cli.views.plain import PlainView

    return PlainView()


def _parser() -> Parser:
    parser = Parser(
        "run", epilog="Exit status: 0 done, 1 failed, 2 bad usage, 3 paused, 130 cancelled."
    )
    parser.add_argument("prompt", metavar="PROMPT", help="what to do; - reads it from stdin")
    parser.add_task_options()
    parser.add_argument(
        "--image", action="append", metavar="FILE", help="attach an image; can be repeated"
    )
    parser.add_argument(
        "--detach", action="store_true", help="print the chat's id and leave the task running"
    )
    parser.add_argument(
        "--show-context", action="store_true", help="print the message that would leave, and stop"
    )
    parser.add_json("print one JSON event a line, and the result last")
    return parser


def _params(options: argparse.Namespace) -> Json:
    prompt = options.prompt
    if prompt == "-":
        from handrail.host.text import decode, displayable

        prompt = displayable(decode(sys.stdin.buffer.read()).text)
    if not prompt.strip() and not options.image:
        raise UsageError('The prompt is empty. Say what to do: handrail run "Fix the failing test"')
    params = {
        **task_settings(options),
        "prompt": prompt,
        "folders": [current_folder()],
        "detach": options.detach,
        "can_approve": can_ask(options),
    }
    if options.image:
        from handrail.cli.images import read_image

        params["images"] = [read_image(path) for path in options.image]
    return params


def _show_context(params: Json, options: argparse.Namespace) -> int:
    request = {name: params[name] for name in _SHAPE_THE_CONTEXT} | {"trusted": True}
    request["access"] = params["access"] or (None if params["profile"] else DEFAULT_ACCESS)
    preview = connect_here().call("context/preview", request)
    images = options.image or []
    if options.json:
        print_json(
            {
                "type": "context",
                "text": preview["text"],
                "images": images,
                "left_out": preview["left_out"],
            }
        )
        return exits.DONE
    show(preview["text"])
    for path in images:
        warn(f"With the image {path}")
    for words in preview["left_out"]:
        warn(f"Left out: {words}")
    return exits.DONE


def _detach(task: Task, params: Json, as_json: bool) -> int:
    try:
        task.start(params)
    except HandrailError as error:
        if as_json:
            print_missing_result(error, None)
        raise
    if as_json:
        print_json({"type": "detached", "chat": task.chat})
    else:
        say(str(task.chat))
        warn(f"The task runs on. See how it goes with:\n  handrail tasks watch {task.chat}")
    return exits.DONE
