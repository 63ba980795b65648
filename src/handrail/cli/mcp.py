"""`handrail mcp`: the servers whose tools the agent can use."""

import argparse
import os
import shlex
import sys
from typing import Any

from handrail.cli import exits
from handrail.cli.arguments import Parser
from handrail.cli.desktop import open_page
from handrail.cli.questions import ask, confirm
from handrail.cli.text import exact, one_line, say, show, warn
from handrail.cli.views.json_lines import print_json
from handrail.cli.workspace import connect_here, has_keyboard
from handrail.protocol.errors import UsageError
from handrail.rpc.client import Client

Json = dict[str, Any]

_EPILOG = """\
  handrail mcp [list] [NAME]       start the servers, and show their state
  handrail mcp add time -- uvx mcp-server-time
  handrail mcp add docs https://example.com/mcp --header 'X-Key: ${DOCS_KEY}'
  handrail mcp import [NAME]       take servers from other programs' files
  handrail mcp login|logout NAME   sign in, or give it the secrets that it takes
  handrail mcp enable|disable|remove NAME
"""
_ACTIONS = ("list", "add", "import", "login", "logout", "enable", "disable", "remove")


def main(argv: list[str]) -> int:
    parser = Parser("mcp", epilog=_EPILOG)
    parser.add_argument("action", nargs="?", choices=_ACTIONS, default="list", metavar="ACTION")
    parser.add_argument("name", nargs="?", metavar="NAME")
    parser.add_argument("target", nargs="*", metavar="URL | -- COMMAND")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--header", action="append", default=[], metavar="'NAME: VALUE'")
    parser.add_argument("--from", dest="file", metavar="FILE", help="import from this file")
    parser.add_argument("--yes", action="store_true", help="import without asking")
    parser.add_json()
    end = argv.index("--") if "--" in argv else len(argv)
    options, unknown = parser.parse_known_intermixed_args(argv[:end])
    if unknown:
        parser.error(f"{unknown[0]} is no option here. Put a server's command after --")
    action, name, target = options.action, options.name, options.target + argv[end + 1 :]
    if action not in ("list", "import") and not name:
        parser.error(f"name the server: handrail mcp {action} NAME")
    if action == "add" and not target:
        parser.error("give its url, or its command after --")
    if action != "add" and (target or options.env or options.header):
        parser.error(f"{action} takes only a name")
    client = connect_here()
    if action == "import":
        return _import(client, options)
    if action == "add":
        say(client.call("mcp/add", {"name": name, **_entry(target, options)})["text"])
    elif action == "login":
        _login(client, name)
    elif action in ("enable", "disable"):
        say(client.call("mcp/switch", {"name": name, "enabled": action == "enable"})["text"])
        return exits.DONE
    elif action != "list":
        say(client.call(f"mcp/{action}", {"name": name})["text"])
        return exits.DONE
    # Whoever adds a command here means it to run here. Looking at the list trusts nothing.
    servers = client.call("mcp/check", {"name": name, "trusted": action == "add" or None})[
        "servers"
    ]
    if options.json:
        print_json({"servers": servers})
    else:
        _print(servers, with_tools=bool(name))
    is_well = action == "add" or all(server["state"] in ("ready", "off") for server in servers)
    return exits.DONE if is_well else exits.FAILED


def _print(servers: list[Json], with_tools: bool) -> None:
    if not servers:
        say("No MCP servers. Use `handrail mcp add` or `handrail mcp import`.")
    for server in servers:
        say(f"{one_line(server['name'])}: {server['state']}")
        _indented(server["runs"])
        tools = [", ".join(server["tools"])] * (with_tools and bool(server["tools"]))
        say("\n".join([server["summary"], *tools, *server["left_out"]]), label="  ")


def _indented(text: str) -> None:
    show("\n".join(f"  {line}" for line in exact(text).split("\n")))


def _entry(target: list[str], options: argparse.Namespace) -> Json:
    is_quoted_whole = len(target) == 1 and " " in target[0] and not os.path.exists(target[0])
    return {
        "line": target[0] if is_quoted_whole else shlex.join(target),
        "env": _pairs(options.env, "=", "--env NAME=VALUE"),
        "headers": _pairs(options.header, ":", "--header 'NAME: VALUE'"),
    }


def _pairs(given: list[str], separator: str, form: str) -> dict[str, str]:
    pairs = [text.partition(separator) for text in given]
    if not all(name.strip() and found for name, found, _ in pairs):
        raise UsageError(f"Write it as {form}.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _login(client: Client, name: str) -> None:
    check = {"name": name, "trusted": None}
    (server,) = client.call("mcp/check", check)["servers"]
    answers = {secret: _secret(secret) for secret in server["secrets"]}
    if values := {secret: value for secret, value in answers.items() if value}:
        say(client.call("mcp/secrets", {"name": name, "values": values})["text"])
        (server,) = client.call("mcp/check", check)["servers"]
    if not answers and not server["can_sign_in"]:
        raise UsageError(f"{name} has no sign-in, and its entry has no ${{secret:NAME}}.")
    if server["can_sign_in"] and (not answers or server["state"] == "needs sign-in"):
        url = client.call("mcp/login", {"name": name})["url"]
        say(f"Sign in with a browser on this machine:\n  {url}")
        open_page(url)
        client.call("mcp/await_login", {"name": name})


def _secret(name: str) -> str:
    if has_keyboard():
        return ask(f"{one_line(name)} (Enter keeps it as it is)", secret=True)
    return sys.stdin.readline().strip()


def _import(client: Client, options: argparse.Namespace) -> int:
    where = {"file": options.file and os.path.realpath(options.file)}
    listing = client.call("mcp/imports", where)
    candidates = [c for c in listing["candidates"] if options.name in (None, c["name"])]
    for problem in listing["problems"]:
        warn(problem)
    if options.json:
        print_json({**listing, "candidates": candidates})
        return exits.DONE
    if not candidates:
        say("Found no server that is not here yet. To name a file, use --from.")
        return exits.FAILED if options.name or listing["problems"] else exits.DONE
    for candidate in candidates:
        scope = ", for this workspace only" * candidate["from_repository"]
        say(f"{candidate['name']}, from {one_line(candidate['source'])}{scope}")
        _indented("\n".join([candidate["runs"], *candidate["notes"]]))
        values = {}
        if not options.yes:
            if not has_keyboard() or not confirm("Let this run?"):
                continue
            for one in candidate["inputs"]:
                values[one["id"]] = ask(one_line(one["description"]), one["is_secret"])
        say(client.call("mcp/import", {**where, "id": candidate["id"], "values": values})["text"])
    if not (options.yes or has_keyboard()):
        say("Nothing was imported. To accept one as shown: handrail mcp import NAME --yes")
    return exits.DONE
