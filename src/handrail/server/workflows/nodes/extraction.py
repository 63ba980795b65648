"""Picks from its input with JMESPath. In text, such as a model's, it first finds the JSON."""

from typing import Any, Literal

from handrail.protocol.errors import HandrailError
from handrail.server.shapes import Line
from handrail.server.workflows.nodes.base import Node
from handrail.server.workflows.step import Step


class ExtractionNode(Node):
    type: Literal["output_parser"]
    path: Line = "@"
    if_missing: Literal["fail", "null"] = "fail"

    def queries(self) -> dict[str, str]:
        return {"path": self.path}

    async def run(self, step: Step) -> Any:
        has_json, found = await step.evaluate("extract", self.path, step.input)
        if found is None and self.if_missing == "fail":
            cause = f"has nothing at {self.path}" if has_json else "holds no JSON"
            raise HandrailError(f"Its input {cause}. Look at the output of the node before it.")
        return found
