"""The context of a workspace's messages, and the previews that wait to be sent."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from handrail.agent import prompt
from handrail.agent.journal import Journal
from handrail.context.briefing import Briefing, Gathered, compose
from handrail.context.gathering import Gathering
from handrail.context.indexes import Indexes
from handrail.context.listing import Listings
from handrail.context.scope import Scope
from handrail.context.sections import Section
from handrail.context.survey import Survey
from handrail.engine.workspace import Workspace
from handrail.host.environment import find_shell
from handrail.protocol.errors import ConflictError
from handrail.protocol.methods.context import ContextPreview, ContextRequest
from handrail.protocol.methods.tasks import StartTask

PREVIEW_SECONDS = 600
MAX_PREVIEWS = 8
Request = ContextRequest | StartTask


class _Preview(Struct, frozen=True):
    request: ContextRequest
    scope: Scope
    told: str  # what the chat had been sent by then
    briefing: Briefing
    expires: float
    facts: list[Section]
    for_workflow: bool

    def objection(
        self, request: StartTask, scope: Scope, told: str, for_workflow: bool
    ) -> str | None:
        shown = self.request
        changes = {
            "The message": request.prompt != shown.prompt or bool(request.images),
            "The access mode": shown.access not in (None, request.access),
            "The list of folders": scope.folders != self.scope.folders,
            "The list of excluded files": any(map(scope.privacy.objection, self.scope.admitted)),
            "The agent": for_workflow != self.for_workflow,
            "The chat": told != self.told,
        }
        return next((what for what, has_changed in changes.items() if has_changed), None)


class Briefings:
    def __init__(self, workspace: Workspace) -> None:
        self.listings = Listings()
        self._indexes = Indexes(workspace.state_folder, self.listings)
        self._workspace = workspace
        self._previews: dict[str, _Preview] = {}
        self._large: set[str] = set()  # folders to list once the engine has nothing else to do

    @contextmanager
    def surveying(
        self, request: Request, scope: Scope, for_workflow: bool
    ) -> Iterator[list[Survey]]:
        is_review = isinstance(request, ContextRequest)
        folders = scope.folders if request.ide_context else []
        surveys = [
            Survey(
                folder, request.prompt, scope, self.listings, self._indexes, is_review, for_workflow
            )
            for folder in folders
        ]
        for folder in folders:
            self._indexes.note_use(folder, scope)
        self._large.update(survey.folder for survey in surveys if survey.is_large)
        try:
            yield surveys
        finally:
            for survey in surveys:
                survey.cancel()

    async def gather(self, request: Request, scope: Scope, surveys: list[Survey]) -> Gathered:
        instructions = self._workspace.store.facts().get("instructions", "")
        expanded = await self.expanded(request.prompt, scope)
        meant = replace(request, prompt=expanded or request.prompt)
        gathered = await Gathering(meant, scope).run(instructions, surveys)
        gathered.expanded = expanded
        return gathered

    async def expanded(self, message: str, scope: Scope) -> str | None:
        if not message.lstrip().startswith("/"):
            return None
        from handrail.engine.prompts import expand

        return await expand(message, self._workspace, scope)

    def compose(
        self,
        gathered: Gathered,
        request: Request,
        scope: Scope,
        journal: Journal | None,
        for_workflow: bool,
        window: int = 2**62,
        facts: list[Section] | None = None,
    ) -> Briefing:
        facts = self.recalled(request, scope, journal) if facts is None else facts
        if for_workflow:
            from handrail.context.variables import as_variables

            return as_variables(gathered.with_facts(facts), request, scope)
        shell = find_shell(scope.outside_env).name
        environment = prompt.environment(scope.folders, self._workspace.root, shell, request.access)
        told, seen = (journal.surroundings, journal.seen) if journal else ("", {})
        # A character for each token of the window takes about a quarter of it.
        room = min(scope.limits.total_characters, window)
        held = journal.transcript.standing if journal else {}
        standing = {label: excerpt.text for label, excerpt in held.items()}
        return compose(gathered.with_facts(facts), environment, room, told, seen, standing)

    def recalled(self, request: Request, scope: Scope, journal: Journal | None) -> list[Section]:
        if not self._workspace.store.has_memories:
            return []
        from handrail.engine.recall import recall

        return recall(self._workspace, request, scope, journal)

    async def preview(
        self, request: ContextRequest, scope: Scope, journal: Journal | None, for_workflow: bool
    ) -> ContextPreview:
        with self.surveying(request, scope, for_workflow) as surveys:
            gathered = await self.gather(request, scope, surveys)
        facts = self.recalled(request, scope, journal)
        briefing = self.compose(gathered, request, scope, journal, for_workflow, facts=facts)
        token, told = os.urandom(12).hex(), journal.surroundings if journal else ""
        expires = time.time() + PREVIEW_SECONDS  # by a clock that goes on while the machine sleeps
        self._previews[token] = _Preview(
            request, scope, told, briefing, expires, facts, for_workflow
        )
        if len(self._previews) > MAX_PREVIEWS:
            del self._previews[next(iter(self._previews))]
        text = briefing.text + (briefing.expanded or scope.redactor.mask(request.prompt))
        return ContextPreview(text, [name for name, _ in briefing.images], briefing.left_out, token)

    def reviewed(
        self, request: StartTask, scope: Scope, journal: Journal, for_workflow: bool
    ) -> Briefing:
        preview = self._previews.get(request.reviewed or "")
        advice = "Nothing was sent. Review the context again."
        if preview is None or time.time() > preview.expires:
            raise ConflictError(f"The reviewed context has expired. {advice}")
        what = preview.objection(request, scope, journal.surroundings, for_workflow)
        if not what and preview.facts != self.recalled(preview.request, scope, journal):
            what = "A recalled fact"
        if what:
            raise ConflictError(f"{what} has changed since the context was reviewed. {advice}")
        return preview.briefing

    async def forget(self) -> None:
        self._previews.clear()
        await self._indexes.stop()

    def use_idle_time(self) -> None:
        self._indexes.use_idle_time()
        while self._large:
            self.listings.refresh_if_old(self._large.pop())
