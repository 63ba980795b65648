"""The unfinished items of a task, drawn again and again below what is already printed."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.spinner import Spinner
from rich.text import Text

from handrail.cli.queue import queue_lines
from handrail.cli.terminal.blocks import Printer, marked, output_tail
from handrail.cli.terminal.markdown import markdown, settled_length
from handrail.cli.text import one_line, visible
from handrail.cli.views import wording

if TYPE_CHECKING:
    from handrail.cli.task import Task
    from handrail.rpc.client import Json

_NODES = 8
_KEPT_CHARACTERS = 4000  # a screenful: the most that is laid out anew for each frame


class Activity:
    def __init__(self, printer: Printer) -> None:
        self._printer = printer
        self._items: dict[int, Json] = {}
        self._printed: dict[int, str] = {}  # the part of each streaming answer that is on screen
        self._started = time.monotonic()
        self._spinner = Spinner("dots", style="cyan")

    def update(self, item: Json) -> None:
        self._items[item["id"]] = dict(item)

    def extend(self, id: int, text: str) -> None:
        if item := self._items.get(id):
            item["text"] += text
            if item["type"] != "answer":
                item["text"] = item["text"][-_KEPT_CHARACTERS:]

    def remove(self, id: int) -> str:
        """Returns the text of the item that has been printed already."""
        self._items.pop(id, None)
        return self._printed.pop(id, "")

    def print_settled(self) -> None:
        for id, item in self._items.items():
            if item["type"] == "answer" and (length := settled_length(self._unprinted(item))):
                settled = self._unprinted(item)[:length]
                self._printed[id] = self._printed.get(id, "") + settled
                self._printer.print(markdown(settled))

    def parts(self, task: Task) -> Iterator[RenderableType]:
        for item in self._items.values():
            if item["type"] == "tool":
                yield marked(Text("▸", "cyan"), Text(one_line(item["title"])))
                yield from output_tail(item["text"], counted=False)
            elif item["type"] == "subagent":
                yield _cut(Text.assemble(("▸ ", "cyan"), one_line(wording.subagent(item))))
                yield _cut(Text(f"  {one_line(item['text'] or 'Starting')}", "dim"))
            elif item["type"] == "workflow":
                done = sum(node["status"] == "done" for node in item["nodes"])
                title = f"Workflow {one_line(item['name'])}"
                yield _cut(Text.assemble(("▸ ", "cyan"), title, (f"  {done} done", "dim")))
                for node in [n for n in item["nodes"] if n["status"] == "running"][:_NODES]:
                    yield _cut(Text(f"  {wording.node(node)}", "dim"))
            elif item["type"] == "thinking":
                yield from output_tail(item["text"], counted=False)
            elif len(text := self._unprinted(item)) > _KEPT_CHARACTERS:
                yield Text(visible(text[-_KEPT_CHARACTERS:]))
            elif text.strip():
                yield Text()
                yield markdown(text)
        yield Text()
        for line in queue_lines(task.state["follow_ups"]):
            yield _cut(Text(line, "cyan"))
        yield self._status(task)

    def _unprinted(self, answer: Json) -> str:
        return str(answer["text"][len(self._printed.get(answer["id"], "")) :])

    def _status(self, task: Task) -> Spinner:
        state = task.state
        thinking = any(item["type"] == "thinking" for item in self._items.values())
        doing, hint = "Thinking" if thinking else "Working", "Ctrl-C cancels"
        if task.is_stopping:
            doing, hint = "Stopping", "Ctrl-C again leaves"
        elif not task.is_ours:
            who = state["controller"]
            doing, hint = "Watching" + (f" {one_line(who['name'])}" if who else ""), "Ctrl-C leaves"
        elif state.get("is_pausing"):
            doing = "Pausing after this step"
        seconds = f" {int(time.monotonic() - self._started)}s"
        facts = [
            seconds,
            wording.progress(state.get("plan")),
            wording.gauge(state.get("gauge")),
            hint,
        ]
        self._spinner.update(text=Text.assemble(doing, (" · ".join(filter(None, facts)), "dim")))
        return self._spinner


def _cut(line: Text) -> Text:
    line.no_wrap, line.overflow = True, "ellipsis"
    return line
