"""`handrail workflow`: where the workflow is, which others there are, and their attachments."""

import argparse
import os

from handrail.cli import exits
from handrail.cli.arguments import Parser, positive
from handrail.cli.listing import print_facts, print_rows
from handrail.cli.questions import read_key
from handrail.cli.text import count, one_line, say, warn
from handrail.cli.views.json_lines import print_json
from handrail.cli.workspace import connect_here, mutation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.rpc.client import Json

_EPILOG = """\
  handrail workflow                   show the settings
  handrail workflow set [ADDRESS]     change them, or store the key
  handrail workflow list              the workflows that you can use
  handrail workflow save N [PATH]     download an attachment

To use one: handrail run --agent workflow PROMPT, or --agent workflow:NAME.
"""


def main(argv: list[str]) -> int:
    actions = {"set": _set, "list": _list, "save": _save}
    if argv and argv[0] in actions:
        parser = Parser("workflow", epilog=_EPILOG)
        parser.prog += f" {argv[0]}"
        parser.add_json()
        return actions[argv[0]](parser, argv[1:])
    parser = Parser("workflow", epilog=_EPILOG)
    parser.add_argument("action", nargs="?", choices=list(actions))
    parser.add_json()
    as_json = parser.parse_args(argv).json
    (print_json if as_json else _show)(connect_here().call("workflow/setup"))
    return exits.DONE


def _set(parser: Parser, argv: list[str]) -> int:
    parser.add_argument("address", nargs="?", metavar="ADDRESS", help='"" for the team server')
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--id", dest="workflow_id", metavar="ID", help="the workflow's id")
    which.add_argument("--path", dest="webhook_path", metavar="PATH", help="or its webhook path")
    parser.add_argument("--timeout", type=positive, metavar="SECONDS", help="for a whole reply")
    parser.add_argument("--streaming", action=argparse.BooleanOptionalAction)
    key = parser.add_mutually_exclusive_group()
    key.add_argument(
        "--key-stdin", action="store_true", help="store a key from stdin or a hidden prompt"
    )
    key.add_argument("--forget-key", action="store_true", help="delete the stored key")
    options = parser.parse_args(argv)
    names = ("address", "workflow_id", "webhook_path", "timeout", "streaming")
    params = {name: getattr(options, name) for name in names}
    params["key"] = read_key() if options.key_stdin else "" if options.forget_key else None
    outcome = connect_here().call("workflow/configure", params)
    if options.json:
        print_json(outcome["setup"])
        return exits.DONE
    _show(outcome["setup"])
    if outcome["key_store"]:
        say(f"The key is in {outcome['key_store']}.")
    say('Next: handrail run --agent workflow "PROMPT", or `handrail account agent workflow`.')
    return exits.DONE


def _list(parser: Parser, argv: list[str]) -> int:
    options = parser.parse_args(argv)
    listing = connect_here().call("workflow/list")
    if options.json:
        print_json(listing)
    elif listing["workflows"]:
        print_rows([[each["id"], each["name"]] for each in listing["workflows"]])
    elif not listing["problem"]:
        say("There is none. Use `handrail workflow set ADDRESS`, or make one on your team server.")
    if listing["problem"]:
        warn(listing["problem"])
    return exits.FAILED if listing["problem"] else exits.DONE


def _save(parser: Parser, argv: list[str]) -> int:
    parser.add_argument("id", type=positive, metavar="N", help="the attachment's number")
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="a new file, or a folder (default: .)"
    )
    parser.add_argument("--chat", metavar="ID", help="default: the latest")
    options = parser.parse_args(argv)
    path = os.path.abspath(os.path.expanduser(options.path))
    params = mutation(chat=options.chat, id=options.id, path=path)
    saved = connect_here().call("attachment/save", params)
    if options.json:
        print_json(saved)
    else:
        say(f"Saved {one_line(saved['path'])} ({count(saved['size'], 'byte')}).")
    return exits.DONE


def _show(setup: "Json") -> None:
    key = "stored" if setup["has_key"] else "none" if setup["address"] else "that of your sign-in"
    facts = {
        "Server": setup["address"] or "your team server",
        "Workflow id" if setup["workflow_id"] else "Webhook path": setup["workflow_id"]
        or setup["webhook_path"],
        "Streaming": "on" if setup["streaming"] else "off",
        "Timeout": f"{setup['timeout']:g} s",
        "Key": key,
    }
    print_facts(facts)
