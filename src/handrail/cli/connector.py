"""`handrail connector`: sets up the browser connector. It belongs to no workspace."""

import argparse
import asyncio
import os

import msgspec

from handrail.cli import exits
from handrail.cli.arguments import Parser, positive
from handrail.cli.listing import print_rows
from handrail.cli.text import say, show, warn
from handrail.cli.views.json_lines import print_json
from handrail.connector.client import BrokerClient
from handrail.connector.diagnostics import diagnostics
from handrail.connector.folder import prepare
from handrail.connector.home import Home
from handrail.protocol.methods.connectors import (
    ConnectorDiagnostics,
    ConnectorFolder,
    Connectors,
    PairingOffer,
    UnpairedConnectors,
)
from handrail.rpc import places

_ACTIONS = """\
actions:
  status       show what is paired, and whether it is ready (the default)
  folder       prepare the folder to load into the browser, and print its path
  pair         print a value to paste into the connector; it works once
  unpair       revoke the connector of SITE, or all of them
  diagnostics  show the status, shape and timing of the latest turns
  stop         end the broker; it starts again when it is needed"""
_HIGHEST_PORT = 65535


def main(argv: list[str]) -> int:
    options, home = _options(argv), Home(places.data_folder(os.environ))
    broker = BrokerClient(home, os.environ)
    result: object
    match options.action:
        case "folder":
            result = prepare(home, options.source)
        case "pair":
            result = asyncio.run(broker.pair(options.port))
        case "unpair":
            result = asyncio.run(broker.unpair(options.site))
        case "diagnostics":
            result = diagnostics(home)
        case "stop":
            result = {"stopped": asyncio.run(broker.stop())}
        case _:
            result = asyncio.run(broker.status())
    if options.json:
        print_json(msgspec.to_builtins(result))
    else:
        _print(result)
    return exits.DONE


def _options(argv: list[str]) -> argparse.Namespace:
    parser = Parser("connector", epilog=_ACTIONS)
    actions = [line.split()[0] for line in _ACTIONS.splitlines()[1:]]
    parser.add_argument("action", nargs="?", choices=actions, metavar="ACTION", help="see below")
    parser.add_argument("site", nargs="?", metavar="SITE", help="with unpair")
    parser.add_argument(
        "--port", type=positive, help="with pair: the port on the browser's machine that leads here"
    )
    parser.add_argument(
        "--from", dest="source", metavar="PATH", help="with folder: a built connector, or a VSIX"
    )
    parser.add_json()
    options = parser.parse_args(argv)
    given = {"SITE": options.site, "--port": options.port, "--from": options.source}
    for (name, value), action in zip(given.items(), ("unpair", "pair", "folder"), strict=True):
        if value is not None and options.action != action:
            parser.error(f"{name} goes only with {action}")
    if (options.port or 0) > _HIGHEST_PORT:
        parser.error(f"--port is at most {_HIGHEST_PORT}")
    return options


def _print(result: object) -> None:
    """What a script would capture goes alone to standard output."""
    match result:
        case ConnectorFolder(path, steps):
            show(path)
            warn("\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)))
        case PairingOffer(value, port, text):
            show(value)
            warn(f"{text}\nA browser on another machine needs port {port} forwarded to this one.")
        case UnpairedConnectors(text):
            say(text)
        case ConnectorDiagnostics(columns, rows):
            print_rows([columns, *rows] if rows else [["Nothing has happened yet."]], False)
        case Connectors():
            _print_status(result)
        case {"stopped": has_stopped}:
            say("The broker has stopped." if has_stopped else "No broker is running.")


def _print_status(connectors: Connectors) -> None:
    if connectors.problem:
        say(connectors.problem)
    for each in connectors.paired:
        say(
            f"{each.title} at {each.origin}: {each.state}. {each.advice}".rstrip(), f"{each.site}  "
        )
        say(", ".join(each.models), " " * (len(each.site) + 2))
    if not connectors.paired:
        step = "pair" if connectors.folder else "folder"
        say(f"No connector is paired. The next step is `handrail connector {step}`.")
    if connectors.is_offer_open:
        say("A pairing value is waiting to be used.")
