"""For pipes and logs: the final answer alone on stdout, and everything else on stderr."""

from __future__ import annotations

from handrail.cli.text import one_line, show, warn
from handrail.cli.views import wording
from handrail.cli.views.base import View, is_unfinished

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.rpc.client import Json


def describe(item: Json) -> str:
    """A finished item as plain text; empty if it has nothing to tell."""
    match item["type"]:
        case "prompt":
            return f"> {item['text']}"
        case "answer" | "notice":
            return str(item["text"]).strip()
        case "tool":
            return f"- {one_line(item['title'])}: {wording.outcome(item)}"
        case "result":
            return "\n  ".join("".join(text for text, _ in line) for line in wording.record(item))
    return "\n".join(f"{mark} {text}" for mark, text, _ in wording.rows(item))


class PlainView(View):
    def __init__(self) -> None:
        self._held = ""  # only the next item tells whether an answer was the final one
        self._declined = False
        self._subagents: set[int] = set()
        self._nodes: set[tuple[int, str]] = set()
        self._is_workflow = False

    def upsert(self, item: Json) -> None:
        item = self.for_display(item)
        if item["type"] == "result":
            self._finish(item)
        elif item["type"] != "prompt" or self.shows_prompts:
            self._is_workflow |= item["type"] == "workflow"
            # A workflow's answer is final although its proposals follow.
            if not self._is_workflow or item["type"] == "workflow":
                self._release()
            self._declined |= item.get("status") == "declined"
            if item["type"] == "answer" and not item["streaming"]:
                self._held = describe(item)
            elif item["type"] == "tool" and item["kind"] == "run" and is_unfinished(item):
                warn(f"- {one_line(item['title'])} ...")
            elif item["type"] == "subagent" and is_unfinished(item):
                if item["id"] not in self._subagents:
                    warn(f"- {one_line(wording.subagent(item))} ...")
                self._subagents.add(item["id"])
            elif item["type"] == "workflow" and is_unfinished(item):
                self._follow_nodes(item)
            elif item.get("state") == "open":
                warn(describe(item) or f"? {one_line(item['title'])}: waiting for approval")
            elif not is_unfinished(item) and (text := describe(item)):
                warn(text)

    def lose_control(self, to: str) -> None:
        warn(f"Control has gone to {one_line(to)}. This only watches now.")

    def close(self) -> None:
        self._release()

    def _follow_nodes(self, run: Json) -> None:
        for node in run["nodes"]:
            if node["status"] == "running" and (run["id"], node["id"]) not in self._nodes:
                self._nodes.add((run["id"], node["id"]))
                warn(f"- Node {one_line(node['id'])} ...")

    def _release(self) -> None:
        if self._held:
            warn(self._held)
        self._held = ""

    def _finish(self, result: Json) -> None:
        answer = result["text"].strip()
        if self._held == answer:
            self._held = ""
        self._release()
        if answer:
            show(answer)
        if self._declined:
            mode = "" if self._is_workflow else " or pass --access full"
            warn(f"To allow what was declined, run on a terminal{mode}.")
        warn(describe(result))
