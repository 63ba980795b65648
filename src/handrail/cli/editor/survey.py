"""`handrail editor windows` and `doctor`, which look at every window and prune the dead."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import handrail
from handrail.bridge import choosing
from handrail.bridge.client import Client
from handrail.bridge.errors import BridgeError
from handrail.bridge.registry import Registry, Window
from handrail.cli import exits
from handrail.cli.editor import requests
from handrail.cli.editor.printing import print_envelope
from handrail.cli.listing import print_rows
from handrail.cli.text import count, say

_ACTIVATION = """No window has the bridge on. It needs all of these:
1. The extension: run `handrail vscode install`, then reload the window.
2. The setting: run "Handrail: Enable Editor Bridge".
3. A trusted workspace: run "Workspaces: Manage Workspace Trust".
4. This command on the machine that holds the code (the remote side of a remote window), as the \
same user, and outside any sandbox.
If all hold, "Handrail: Show Log" has the cause."""


class Check(NamedTuple):
    name: str
    status: str  # ok, warning or broken
    detail: str


def windows(options: Namespace) -> int:
    registry = Registry(os.environ)
    states = _live(registry, options.timeout)
    if states and isinstance(target := requests.target(options), dict):
        kept = choosing.rule_for(target, registry, 0)(list(states))
        states = {window: states[window] for window in kept}
    if options.json:
        listed = [window.public | {"state": state} for window, state in states.items()]
        print_envelope({"ok": True, "value": listed})
    elif states:
        rows = [(w.id, state, w.name, ", ".join(w.folders)) for w, state in states.items()]
        print_rows([("ID", "STATE", "NAME", "FOLDERS"), *rows], may_shorten=False)
    else:
        say(str(choosing.no_window()))
    return exits.DONE


def doctor(options: Namespace) -> int:
    checks = list(_checks(Registry(os.environ), requests.target(options), options.timeout))
    is_fine = all(check.status != "broken" for check in checks)
    if options.json:
        print_envelope({"ok": is_fine, "value": [check._asdict() for check in checks]})
    else:
        for check in checks:
            say(check.detail, f"{check.status:9}{check.name:14}")
    return exits.DONE if is_fine else exits.FAILED


def _live(registry: Registry, timeout: int) -> dict[Window, str]:
    listed = registry.windows()
    with ThreadPoolExecutor(len(listed) or 1) as pool:
        found = pool.map(lambda window: choosing.state_of(window, timeout / 1000), listed)
        states = zip(listed, found, strict=True)
        return {window: state for window, state in states if state != "gone"}


def _checks(registry: Registry, target: object, timeout: int) -> Iterator[Check]:
    live = list(_live(registry, timeout))
    if live:
        yield Check("activation", "ok", f"The bridge is on in {count(len(live), 'window')}.")
    else:
        yield Check("activation", "broken", _ACTIVATION)
    yield _registry(registry)
    if live and target != "all":
        yield _discovery(registry, target, live)
    yield from (_connectivity(window, timeout) for window in live)


def _registry(registry: Registry) -> Check:
    folder = registry.folder
    if sys.platform != "win32" and os.path.isdir(folder):
        status = os.stat(folder)
        if status.st_mode & 0o077 or status.st_uid != os.getuid():
            advice = "Remove it and reload your windows, which gives them new tokens."
            return Check("registry", "broken", f"{folder} is not private to you. {advice}")
    if registry.unreadable:
        advice = "These records are damaged or of another version. Remove them:"
        return Check("registry", "warning", "\n  ".join([advice, *sorted(registry.unreadable)]))
    return Check("registry", "ok", folder)


def _discovery(registry: Registry, target: object, live: list[Window]) -> Check:
    try:
        rule = choosing.rule_for(target, registry, 0)
        window = choosing.only(rule(live))
    except BridgeError as error:
        return Check("discovery", "warning" if target == "current" else "broken", str(error))
    reason = rule.reason if isinstance(rule, choosing.Current) else "you named it"
    return Check("discovery", "ok", f"Commands go to {window}: {reason}.")


def _connectivity(window: Window, timeout: int) -> Check:
    request = {"id": "doctor", "op": "eval", "code": "vscode.version", "timeoutMs": timeout}
    reply = Client(os.environ).send(request, window.id)
    if not reply["ok"]:
        return Check("connectivity", "broken", reply["error"]["message"])
    answered = f"{window} answers, with VS Code {reply['value']}."
    if not window.is_connected:
        advice = "It has lost its remote client, so most calls would hang. Reconnect it."
    elif reply["extensionVersion"] != handrail.__version__:
        versions = f"Its extension is {reply['extensionVersion']}, not {handrail.__version__}."
        advice = f"{versions} Run `handrail vscode install` and reload it."
    else:
        return Check("connectivity", "ok", answered)
    return Check("connectivity", "warning", f"{answered} {advice}")
