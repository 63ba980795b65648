"""A session's mode, model and effort."""

from typing import cast, get_args

from handrail.acp.peer import Json
from handrail.api import Options, UsageError, Workspace
from handrail.protocol.messages import Effort, ModelInfo
from handrail.protocol.methods.base import Access
from handrail.protocol.methods.models import ModelChoice, ResolvedTerms, ResolveTerms

MODES: dict[Access, tuple[str, str]] = {  # from the least access to the most
    "read-only": ("Read only", "Read and plan; change nothing"),
    "ask": ("Ask", "Ask before edits and commands"),
    "auto": ("Auto", "Edit and run checks in a sandbox; ask for the rest"),
    "full": ("Full access", "Never ask. Needs a confirmation, and covers one task"),
}
_DEFAULT = "default"


class Choices:
    def __init__(self, options: Options) -> None:
        self.mode: Access = options.get("access") or "ask"
        self.mode_before_full: Access = "ask" if self.mode == "full" else self.mode
        self.model, self.effort = options.get("model") or "", options.get("effort")
        self.known: list[ModelInfo] = []
        self._options = options
        self._given = ModelChoice(model=self.model, base_url=options.get("base_url"))

    def for_a_task(self, workspace: Workspace) -> Options:
        asked = ResolveTerms(given=self._given, model=self.model, effort=self.effort)
        terms = workspace.call("terms/resolve", asked, ResolvedTerms)
        chosen = Options(model=terms.model, base_url=terms.base_url, effort=terms.effort)
        return self._options | chosen

    def set(self, name: str, value: str) -> None:
        if name == "mode":
            _check("mode", value, list(MODES))
            self.mode = cast(Access, value)
            self.mode_before_full = self.mode_before_full if value == "full" else self.mode
        elif name == "effort":
            _check("effort", value, [_DEFAULT, *get_args(Effort)])
            self.effort = None if value == _DEFAULT else cast(Effort, value)
        else:
            _check("option", name, ["mode", "model", "effort"])
            _check("model", value, self._models())
            self.model = value
            self.effort = self.effort if self.effort in self._efforts() else None

    def modes(self) -> Json:
        modes = [
            {"id": mode, "name": name, "description": meaning}
            for mode, (name, meaning) in MODES.items()
        ]
        return {"currentModeId": self.mode, "availableModes": modes}

    def config_options(self) -> list[Json]:
        modes = [{"value": mode, "name": n, "description": d} for mode, (n, d) in MODES.items()]
        options = [
            _select("mode", "mode", self.mode, modes),
            _select("model", "model", self.model, _named(self._models())),
        ]
        current = self.effort or _DEFAULT
        if len(efforts := _named([_DEFAULT, *self._efforts(), current])) > 1:
            options.append(_select("effort", "thought_level", current, efforts))
        return options

    def _models(self) -> list[str]:
        return [*(info.id for info in self.known), self.model]

    def _efforts(self) -> tuple[Effort, ...]:
        return next((info.efforts for info in self.known if info.id == self.model), ())


def is_narrower(mode: Access, than: Access) -> bool:
    return list(MODES).index(mode) < list(MODES).index(than)


def _check(what: str, value: str, allowed: list[str]) -> None:
    if value not in allowed:
        some = ", ".join(list(dict.fromkeys(allowed))[:20])
        raise UsageError(f"There is no {what} {value[:100]!r}. Use one of: {some}.")


def _named(values: list[str]) -> list[Json]:
    return [{"value": value, "name": value} for value in dict.fromkeys(values)]


def _select(name: str, category: str, current: str, options: list[Json]) -> Json:
    about = {"id": name, "name": name.capitalize(), "category": category}
    return about | {"type": "select", "currentValue": current, "options": options}
