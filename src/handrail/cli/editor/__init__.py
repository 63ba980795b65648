"""`handrail editor`: the VS Code API of a running window. It needs no engine."""

import argparse
import os
import sys

from handrail.cli import exits
from handrail.cli.arguments import Parser
from handrail.cli.editor import requests

ACTIONS = {
    "doctor": "Check activation, discovery and connectivity",
    "windows": "List the windows that have the bridge on",
    "info": "Describe a window",
    "eval": "Run JavaScript in a window, with no sandbox",
    "api": "Search the API's declarations, or list the window's commands",
    "jobs": "List, get, cancel or dispose of what evaluations left running",
    "rpc": "Answer one JSON request a line of standard input",
    "skill": "Print or install the skill that teaches other agents all this",
}


def main(argv: list[str]) -> int:
    action, rest = _action(argv)
    parser = Parser(f"editor {action}", f"{ACTIONS[action]}.")
    if action == "skill":
        from handrail.cli.editor import skill

        return skill.main(parser, rest)
    parser.add_json("print the whole envelope")
    is_survey = action in ("doctor", "windows")
    requests.add_shared_options(parser, is_survey)
    if is_survey:
        from handrail.cli.editor import survey

        options = parser.parse_args(rest)
        return survey.doctor(options) if action == "doctor" else survey.windows(options)
    if action == "rpc":
        from handrail.cli.editor import lines

        return lines.serve(parser.parse_args(rest))
    from handrail.bridge.client import Client
    from handrail.cli.editor.printing import print_reply

    options, request = requests.parse(action, parser, rest)
    reply = Client(os.environ).send(request, requests.target(options))
    print_reply(reply, options.json, options.all)
    return exits.DONE if reply["ok"] else exits.FAILED


def _action(argv: list[str]) -> tuple[str, list[str]]:
    """Options may come before it too."""
    for place, word in enumerate(argv):
        if word in ACTIONS and argv[place - 1 : place] not in (["--window"], ["--workspace"]):
            return word, argv[:place] + argv[place + 1 :]
    listing = "\n".join(f"  {name:9}{meaning}" for name, meaning in ACTIONS.items())
    parser = Parser("editor", epilog=f"actions:\n{listing}")
    parser.add_argument("action", choices=ACTIONS, metavar="ACTION", help="each has a --help")
    parser.add_argument("rest", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    if argv:
        parser.parse_args(argv)  # prints the help, or raises
    parser.print_help(sys.stderr)
    raise SystemExit(exits.USAGE)
