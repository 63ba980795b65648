"""Previews a change, gets the user's consent, and applies exactly what was previewed."""

import os
import sys

from handrail.cli import exits
from handrail.cli.inspect.commands import change_command
from handrail.cli.questions import confirm
from handrail.cli.text import one_line, say, show, terminal_width, warn
from handrail.cli.views.json_lines import print_json
from handrail.cli.workspace import connect_here, has_keyboard, mutation
from handrail.protocol.errors import ConflictError
from handrail.rpc.client import Client


def change(
    inspector: str,
    action: str,
    values: dict[str, str],
    yes: bool = False,
    digest: str | None = None,
    as_json: bool = False,
) -> int:
    """With no consent and nobody to ask, it only previews."""
    client = connect_here()
    values = _with_absolute_paths(client, inspector, values)
    asked = {"inspector": inspector, "action": action, "values": values}
    if digest is None:
        preview = client.call("inspect/preview", asked)
        digest = preview["digest"]
        if as_json and not yes:
            print_json(preview)
            return exits.DONE
        if not as_json:
            say(one_line(preview["title"]))
            for line in preview["lines"]:
                show("  " + line.replace("\n", "\n  "))
            if preview["is_permanent"]:
                say("This is permanent: it cannot be undone.")
        if preview["blocked"]:
            raise ConflictError(f"{preview['blocked']} Nothing was changed.")
        if not yes and not has_keyboard():
            say("Nothing was changed. To apply exactly this:")
            show(f"  {change_command(inspector, action, values, '--digest', preview['digest'])}")
            return exits.DONE
        if not yes and not confirm("Apply?"):
            raise ConflictError("Nothing was changed.")
    try:
        applied = client.call("inspect/apply", mutation(**asked, digest=digest), _show_progress)
    finally:
        _show_progress("")
    print_json(applied) if as_json else show("\n".join(applied["lines"]))
    return exits.DONE


def _with_absolute_paths(client: Client, inspector: str, values: dict[str, str]) -> dict[str, str]:
    """The engine does not know the current folder. The page tells which values are paths."""
    offers = client.call("inspect/read", {"inspector": inspector, "limit": 1})["offers"]
    paths = {f["name"] for o in offers for f in o["fields"] if f["kind"] in ("file", "folder")}
    return {
        name: os.path.abspath(os.path.expanduser(value)) if value and name in paths else value
        for name, value in values.items()
    }


def _show_progress(text: str) -> None:
    if width := terminal_width(sys.stderr.fileno()):
        print(
            f"\r{one_line(text)[: width - 1]:<{width - 1}}", end="\r", file=sys.stderr, flush=True
        )
    elif text:
        warn(text)
