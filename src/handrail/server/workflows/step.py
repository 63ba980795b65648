"""What a node has to work with while it runs."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from handrail.policy.redaction import Redactor
from handrail.protocol.errors import HandrailError
from handrail.server.services import Services
from handrail.server.workflows.escaping import for_json
from handrail.server.workflows.sandbox.pool import Job, Sandbox
from handrail.server.workflows.values import Call

Branch = Literal["true", "false"]
NAMES = (*Call.model_fields, "input", "nodes")  # all that a template sees
UNKNOWN = "Whether it took effect is unknown: check there before you run the workflow again."


@dataclass
class Step:
    services: Services
    org_id: str
    user_id: str  # who began the run, and pays for it
    workflow_id: str
    run_id: str
    call: Call
    input: Any
    outputs: Mapping[str, Any]  # by node
    redactor: Redactor
    say: Callable[[str], Awaitable[None]]  # streams text to those who follow the run
    branch: Branch | None = None  # a condition sets it

    async def render(self, source: str) -> str:
        if "{{" not in source and "{%" not in source:
            return source
        # Only what the template can mean is copied to the sandbox.
        words = set(re.findall(r"\w+", source))
        nodes = {id: self.outputs[id] for id in words if id in self.outputs}
        scope = {**vars(self.call), "input": self.input, "nodes": nodes}
        named = {name: value for name, value in scope.items() if name in words}
        return str(await self.evaluate("render", source, named))

    async def evaluate(self, job: Job, source: str, value: Any) -> Any:
        return await self.services.the(Sandbox).ask(self.org_id, job, source, value)

    async def render_json(self, source: str) -> Any:
        try:
            return msgspec.json.decode(await self.render(for_json(source)))
        except (msgspec.DecodeError, RecursionError) as error:
            advice = 'Check its quotes and commas. It should be like {"text": "{{ input }}"}.'
            raise HandrailError(f"The template did not give JSON ({error}). {advice}") from None
