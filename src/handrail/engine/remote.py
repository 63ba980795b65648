"""What hosted agents and workflows share: a server answers in place of the local loop."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar, get_args

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.context.briefing import Gathered
from handrail.engine.assembly import Assembly
from handrail.engine.restricted_places import other_places
from handrail.engine.workspace import Workspace
from handrail.models.allowance import UNKNOWN_WINDOW
from handrail.models.port import Caller
from handrail.protocol.errors import UsageError
from handrail.protocol.events import Access
from handrail.protocol.log import SKILL_CATALOG
from handrail.protocol.methods.tasks import StartTask, Terms
from handrail.records.routing.rules import Rules
from handrail.runners.runner import Runner
from handrail.tools.base import Bench

A = TypeVar("A", bound=Assembly)

NEW_CHAT = "A chat keeps to one agent, so start a new chat."


class Host(ABC, Generic[A]):
    """Stands for the server while its task starts, as a route does for a model."""

    address, window = None, UNKNOWN_WINDOW
    assembly: type[A]
    first_choice: str
    key: str | None

    @abstractmethod
    def runner(
        self, assembly: A, journal: Journal, task: str, terms: Terms
    ) -> tuple[Runner, Bench]:
        pass

    @abstractmethod
    def fit(self, request: StartTask) -> StartTask:
        """An editor sends its model with every message, whoever is to answer."""

    @abstractmethod
    def introduce(self, journal: Journal, asked: Access | None, terms: Terms) -> None:
        pass

    def trim(self, gathered: Gathered) -> Gathered:
        """A server cannot load the skills of this machine."""
        sections = [section for section in gathered.sections if section.kind != SKILL_CATALOG]
        return replace(gathered, sections=sections, broken=[])

    def _within(self, who: str, request: StartTask, most: Access) -> StartTask:
        if request.max_cost is not None or request.max_steps is not None:
            raise UsageError(
                f"{who} runs under your organization's budgets, so a cap on this task's "
                "cost or steps cannot be held. Leave the cap out, or use the local agent."
            )
        access = capped(request.access or "ask", most)
        return replace(request, base_url=None, key=None, effort=None, access=access)


def capped(access: Access, most: Access) -> Access:
    return min(access, most, key=get_args(Access).index)


def check_restrictions(
    workspace: Workspace, caller: Caller, folders: Sequence[str], who: str
) -> None:
    places = [*map(os.path.realpath, folders), *other_places(workspace, caller.settings)]
    if objection := Rules(caller.settings, workspace.root, places).objection("main", "team", False):
        raise UsageError(
            f"Nothing was sent to {who}: {objection}. Use the local agent here, or change that "
            "rule."
        )
