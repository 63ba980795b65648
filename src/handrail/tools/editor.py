"""Runs the model's JavaScript in the user's window, through the editor bridge."""

import asyncio
import json
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Annotated, Any

from msgspec import Meta

from handrail.bridge import choosing
from handrail.bridge.errors import BridgeError
from handrail.bridge.link import Link, encode, patience_for
from handrail.bridge.registry import Registry, Window
from handrail.host.paths import place_of
from handrail.host.text import displayable
from handrail.protocol.effects import UseChat, UseService
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool
from handrail.tools.guards import check_unmasked

MAX_CODE_CHARACTERS = 20_000  # a person has to read it
MAX_RESULT_CHARACTERS = 10_000


class Evaluate(Arguments, frozen=True):
    code: Annotated[str, Meta(min_length=1, max_length=MAX_CODE_CHARACTERS)]
    timeout: Annotated[float, Meta(ge=0.001, le=300, description="Seconds")] | None = None
    window: Annotated[str, Meta(description="Only if several match")] | None = None


def prepare(arguments: Evaluate, bench: Bench) -> Plan:
    check_unmasked(arguments.code)

    def effect(place: str) -> UseService:
        title = f"Run JavaScript in {place}"
        return UseService("editor", "eval", title, arguments.code, True, reaches_files=True)

    async def survey(permit: Permit) -> Plan:
        if permit.verdict(anywhere := effect("VS Code")) == "deny":
            return Plan(anywhere, survey)  # the gate gives the reason, and no window is touched
        window = await asyncio.to_thread(_find_window, arguments.window, bench)
        bench.redactor.learn([window.token])
        place = f"the VS Code window {displayable(window.name)} ({window.id})"
        return Plan(effect(place), partial(_evaluate, arguments, window, bench))

    return Plan(UseChat(), survey)


def _find_window(id: str | None, bench: Bench) -> Window:
    def rule(windows: list[Window]) -> list[Window]:
        ours = choosing.working_on(bench.folders[0])(windows)
        return choosing.with_id(id)(ours) if id else ours

    try:
        link = choosing.connect(Registry(bench.env), rule, choosing.PROBE_SECONDS)
    except BridgeError as error:
        raise HandrailError(f"Not run: {error}".replace("--window ID", "`window`")) from None
    link.close()  # the approval may take hours
    return link.window


async def _evaluate(arguments: Evaluate, window: Window, bench: Bench, permit: Permit) -> Outcome:
    request: dict[str, Any] = {"id": bench.task, "op": "eval", "code": arguments.code}
    if arguments.timeout:
        request["timeoutMs"] = round(arguments.timeout * 1000)
    link = await asyncio.to_thread(Link, window, choosing.PROBE_SECONDS)
    unsaved = set(bench.editors.unsaved_paths())
    # Around the last wait too: the editor's word of a save can come later than its reply.
    with closing(link), bench.activity.acting_in_editor(spared=unsaved):
        try:
            reply = await asyncio.to_thread(link.call, encode(request), patience_for(request))
        finally:
            link.interrupt()  # after Stop, this wakes the thread and aborts the code's signal
        shown = await asyncio.to_thread(_shown, reply, permit.screen(bench))
    newly_unsaved = sorted(set(bench.editors.unsaved_paths()) - unsaved)
    names = [place_of(path, bench.folders).shown for path in newly_unsaved]
    return Outcome(
        shown,
        "evaluated" if reply["ok"] else reply["error"]["code"].replace("-", " "),
        failed=not reply["ok"],
        output=shown,
        also_changed=tuple(f"the unsaved text of {name}" for name in names),
    )


def _shown(reply: dict[str, Any], screen: Callable[[str], str]) -> str:
    value = reply["value"] if reply["ok"] else reply["error"]["message"]
    is_text = isinstance(value, str) and value
    text = value if is_text else json.dumps(value, ensure_ascii=False, indent=1)
    text = screen(displayable(text))
    if (left_out := len(text) - MAX_RESULT_CHARACTERS) <= 0:
        return text
    return f"{text[:MAX_RESULT_CHARACTERS]}\n[{left_out:,} more characters. Return less.]"


TOOL = Tool(
    "editor",
    "other",
    "Run JavaScript in the user's VS Code window, for what the other tools cannot do. `code` is an "
    "async function body with `vscode` (the extension API), `require` and `signal`; you get what "
    "it returns, so pick the fields you need. The user is asked each time. Change files with "
    "edit_file instead: undo covers only what is saved to disk. Do not await a dialog.",
    Evaluate,
    lambda arguments: f"VS Code: {arguments.code}",
    prepare,
)
