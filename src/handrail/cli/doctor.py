"""`handrail doctor`: checks what Handrail needs, and says how to fix what is broken."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import handrail
from handrail.cli import exits
from handrail.cli.arguments import Parser
from handrail.cli.text import say
from handrail.cli.views.json_lines import print_json
from handrail.cli.workspace import connect_here, current_folder
from handrail.host import ripgrep
from handrail.host.settings import load_settings
from handrail.host.web.installed import find_browser
from handrail.protocol.errors import HandrailError
from handrail.rpc import places
from handrail.rpc.client import Client


class Check(NamedTuple):
    name: str
    status: Literal["ok", "warning", "broken"]
    detail: str


def main(argv: list[str]) -> int:
    parser = Parser("doctor")
    parser.add_json()
    options = parser.parse_args(argv)
    checks = []
    for check in _checks():
        checks.append(check)
        if not options.json:
            say(check.detail, label=f"{check.status:8}{check.name:10}")
    if options.json:
        print_json({"checks": [check._asdict() for check in checks]})
    return exits.FAILED if any(check.status == "broken" for check in checks) else exits.DONE


def _checks() -> Iterator[Check]:
    python = f"Python {platform.python_version()} on {sys.platform}"
    yield Check("handrail", "ok", f"{handrail.__version__}, {python}")
    yield _ripgrep()
    yield _git()
    state = places.state_folder(places.workspace_root(current_folder()), os.environ)
    log = f"log: {os.path.join(state, 'engine.log')}"
    try:
        client = connect_here()
    except HandrailError as error:
        yield Check("engine", "broken", f"{error}\n{log}")
        return
    yield Check("engine", "ok", f"process {client.status['pid']}, {client.status['root']}\n{log}")
    yield from _configuration(client)


def _configuration(client: Client) -> Iterator[Check]:
    file = places.config_file(os.environ)
    try:
        listing = client.call("model/list")
    except HandrailError as error:
        yield Check("config", "broken", str(error))
        return
    yield Check("config", "ok", file if os.path.exists(file) else f"defaults; there is no {file}")
    yield _sandbox(client)
    yield from map(_mcp_server, client.call("mcp/check", {"trusted": None})["servers"])
    yield _browser(file, client.status["root"])
    yield from _connectors(client)
    if team := _team(client):
        yield team
    try:
        model = client.call("model/choose")["model"]
    except HandrailError as error:
        is_needed = not (team and team.status == "ok" and _agent(client))
        yield Check("model", "broken" if is_needed else "warning", str(error))
        return
    offered = {entry["id"] for entry in listing["models"]}
    provider = model.partition(":")[0]
    if model in offered:
        yield Check("model", "ok", model)
    elif listing["problems"] and not any(id.startswith(f"{provider}:") for id in offered):
        yield Check("model", "broken", f"{model}: its provider cannot be used. See below.")
    else:
        yield Check("model", "warning", f"{model} is not listed. Compare: handrail models")
    for problem in listing["problems"]:
        yield Check("provider", "warning", problem)


def _team(client: Client) -> Check | None:
    try:
        account = client.call("account/read")
    except HandrailError as error:
        return Check("team", "broken", str(error))
    if not (address := account["address"]):
        return None
    if account["problem"]:
        return Check("team", "broken" if _agent(client) else "warning", account["problem"])
    if not account["user"]:
        return Check("team", "warning", f"not signed in to {address}. Run: handrail login")
    organization, agent = account["selection"]["organization"], _agent(client) or "local"
    lines = [f"{account['user']['email']} at {address}", f"{organization['name']}, agent: {agent}"]
    return Check("team", "ok", "\n".join([*lines, *filter(None, [account["plan"]])]))


def _agent(client: Client) -> str | None:
    agent = client.call("account/standing")["selection"]["agent"]
    return str(agent["name"]) if agent else None


def _sandbox(client: Client) -> Check:
    report = client.call("sandbox/report")
    if report["strength"] == "full":
        return Check("sandbox", "ok", report["mechanism"])
    lines = [f"{report['mechanism']}; `auto` asks the first time for each command."]
    remedy = ["Install bubblewrap for full containment."] * (sys.platform == "linux")
    return Check("sandbox", "warning", "\n".join([*lines, *report["not_enforced"], *remedy]))


def _browser(config_file: str, root: str) -> Check:
    chosen = load_settings(config_file).browser.program
    try:
        return Check("browser", "ok", find_browser(chosen, {"PATH": "", **os.environ}, [root]))
    except HandrailError as error:
        return Check("browser", "warning", str(error))


def _connectors(client: Client) -> Iterator[Check]:
    try:
        connectors = client.call("connector/status")
    except HandrailError as error:
        yield Check("connector", "broken", str(error))
        return
    if connectors["problem"]:
        yield Check("connector", "broken", connectors["problem"])
        return
    for each in connectors["paired"]:
        detail = f"{each['title']} at {each['origin']}: {each['state']}. {each['advice']}"
        yield Check("connector", "warning" if each["advice"] else "ok", detail.rstrip())
    if connectors["folder"] and not connectors["paired"]:
        yield Check("connector", "warning", "none is paired. Run: handrail connector pair")


def _mcp_server(server: dict[str, Any]) -> Check:
    state, left_out = server["state"], server["left_out"]
    detail = "\n".join([f"{server['name']} ({state}): {server['summary']}", *left_out])
    if state in ("ready", "off") and not left_out:
        return Check("mcp", "ok", detail)
    return Check("mcp", "broken" if state == "failed" else "warning", detail)


def _ripgrep() -> Check:
    try:
        return Check("ripgrep", "ok", _version(ripgrep.program()))
    except (HandrailError, OSError, subprocess.SubprocessError) as error:
        return Check("ripgrep", "broken", f"{error}\nSearch needs it. Install Handrail again.")


def _git() -> Check:
    try:
        return Check("git", "ok", _version(shutil.which("git") or "git"))
    except (OSError, subprocess.SubprocessError):
        return Check("git", "warning", "cannot be run. Install it to let the agent use git.")


def _version(program: str) -> str:
    output = subprocess.check_output([program, "--version"], errors="replace", timeout=30)
    return output.partition("\n")[0]
