"""The tools on offer. Every request pays for each, so the rarer ones are loaded on demand."""

import functools
import importlib
from collections.abc import Collection, Sequence
from typing import Protocol

from msgspec.structs import replace

from handrail.protocol.errors import HandrailError
from handrail.protocol.messages import ToolSpec
from handrail.tools import (
    edit_file,
    job,
    list_files,
    load_tools,
    plan,
    read_file,
    run,
    search_files,
    write_file,
)
from handrail.tools.base import AnyTool, Outcome
from handrail.tools.schemas import specs_of

_MODULES = (read_file, list_files, search_files, edit_file, write_file, run, job, plan, load_tools)
CORE: dict[str, AnyTool] = {module.TOOL.name: module.TOOL for module in _MODULES}
# Each is the `TOOL` of the module of its name. The hint is all that a model has to go by.
ON_DEMAND = {
    "ask_user": "ask_user",
    "subagents": "subagents (parallel work)",
    "code": "code (symbols, errors)",
    "git": "git",
    "browser": "browser (test web UI)",
    "fetch": "fetch (URL)",
    "remember": "remember",
    "editor": "editor (VS Code API)",  # withheld unless a window has its bridge on
    "evidence": "",  # it comes by itself, with the first compaction
    "skill": "",  # and this with a list of skills
}


class Foreign(Protocol):
    """Tools that other programs provide."""

    async def ready(self) -> tuple[list[str], str]:
        """Those to offer from the start, and a hint about the others."""

    def find(self, name: str) -> AnyTool | None: ...

    async def search(self, queries: Sequence[str]) -> tuple[str, list[str]]:
        """What to tell the model, and the tools to load."""


class Toolbox:
    """One agent's tools. `loaded` is its journal's, and grows as calls are recorded."""

    def __init__(
        self, loaded: Collection[str], withheld: Collection[str], foreign: Foreign | None = None
    ) -> None:
        self._loaded, self._foreign = loaded, foreign
        self._on_demand = {name: hint for name, hint in ON_DEMAND.items() if name not in withheld}
        self._begin([], "")

    async def ready(self) -> None:
        """Before the first request, and before any call."""
        if self._foreign:
            self._begin(*await self._foreign.ready())

    def _begin(self, direct: list[str], hint: str) -> None:
        self._specs = _core_specs(", ".join(filter(None, [*self._on_demand.values(), hint])))
        self._direct, self._offered = direct, set(CORE)

    def find(self, name: str) -> AnyTool | None:
        if name in self._on_demand:
            tool: AnyTool = importlib.import_module(f"handrail.tools.{name}").TOOL
            return tool
        return CORE.get(name) or (self._foreign.find(name) if self._foreign else None)

    def specs(self) -> tuple[ToolSpec, ...]:
        """The same object until a tool is added."""
        wanted = dict.fromkeys(n for n in (*self._direct, *self._loaded) if n not in self._offered)
        if added := list(filter(None, map(self.find, wanted))):
            self._specs += specs_of(added)
            self._offered.update(tool.name for tool in added)
        return self._specs

    def not_yet_offered(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in self._offered)

    async def load(self, names: Sequence[str]) -> Outcome:
        known, lines = [name for name in names if self.find(name)], []
        if self._foreign and (len(known) < len(names) or not names):
            text, found = await self._foreign.search([n for n in names if n not in known])
            known, lines = known + found, [text]
            lines += [f"Other tools: {', '.join(self._on_demand)}."] * (not known)
        elif not names or len(known) < len(names):
            raise HandrailError(f"Name some of these tools: {', '.join(self._on_demand)}.")
        lines += [f"You can now call: {', '.join(known)}."] * bool(known)
        return Outcome("\n".join(lines), loaded=self.not_yet_offered(known))


@functools.cache
def _core_specs(hints: str) -> tuple[ToolSpec, ...]:
    loader = replace(load_tools.TOOL, description=f"{load_tools.TOOL.description} {hints}")
    return specs_of([*(CORE | {loader.name: loader}).values()])
