"""Reviews one editor's drafts, and applies them to the buffers of their sources."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from handrail.engine import secrecy
from handrail.engine.connection import Connection
from handrail.engine.draft_outcomes import Outcomes
from handrail.engine.rulebook import TaskRulebook
from handrail.engine.workspace import Workspace
from handrail.host.editors import ReviewedDraft, Tab, UnsavedBuffer
from handrail.host.entries import Entry
from handrail.host.files import digest
from handrail.host.paths import locate
from handrail.policy.decide import decide
from handrail.policy.privacy import Privacy
from handrail.protocol.changes import Change, FileTexts, Version
from handrail.protocol.effects import Place, WriteFile
from handrail.protocol.errors import ConflictError, HandrailError, UsageError
from handrail.protocol.methods.drafts import ApplyDrafts, BeginDraft, DraftOutcome, DraftReview
from handrail.protocol.methods.tasks import StartTask
from handrail.undo.hunks import merge

_REVIEW_AGAIN = "Review the drafts again."
_SOURCE_CHANGED = f"The file changed after the review. {_REVIEW_AGAIN}"


class Drafts:
    def __init__(self, workspace: Workspace, client: Connection) -> None:
        self._workspace, self._client = workspace, client
        self._held = workspace.editors.held_by(client)

    async def begin(self, request: BeginDraft) -> None:
        folders = [os.path.realpath(folder) for folder in request.folders]
        place = locate(request.path, folders)
        if objection := _objection(place, self._privacy(folders)):
            raise UsageError(objection)
        if place.path in self._held.drafts:
            raise ConflictError(f"{place.shown} has a draft already. Use that one, or close it.")
        source = await Tab(self._client, request.path).read(even_if_saved=True)
        if source is None:
            raise UsageError(f"The editor cannot open {place.shown} as text.")
        self._note_base(place.path, source)

    async def review(self) -> DraftReview:
        held = self._held
        if not held.drafts:
            raise UsageError("There is no draft. Open a file and run Create Editor Draft.")
        reviewed, review = [], DraftReview([], [])
        for path, tab, source_tab in [(p, t, held.sources[p]) for p, t in held.drafts.items()]:
            draft, source = await tab.read(), await source_tab.read(even_if_saved=True)
            name = os.path.basename(path)
            if source is None:
                review.warnings.append(f"{name} cannot be opened, so its draft is left out.")
            elif draft and draft.text != source.text:
                if merged := await self._brought_up_to_date(path, draft, source):
                    draft = merged
                else:
                    review.warnings.append(
                        f"{name} has changed since its draft was made, and the two cannot be "
                        "merged. Check that the diff takes back nothing that you want."
                    )
                if draft.text != source.text:
                    reviewed.append(ReviewedDraft(source, draft))
                    review.files.append(FileTexts(source_tab.path, source.text, draft.text))
        held.reviewed = reviewed
        return review

    async def _brought_up_to_date(
        self, path: str, draft: UnsavedBuffer, source: UnsavedBuffer
    ) -> UnsavedBuffer | None:
        """Or applying the draft would take back what was changed in its source meanwhile."""
        try:
            base = Entry(self._base(path).read_bytes(), 0)
        except FileNotFoundError:
            return None
        if base.content == source.text.encode():
            return draft
        merged = merge(base, Entry(draft.text.encode(), 0), Entry(source.text.encode(), 0))
        if not merged or not await draft.replace(merged.content.decode()):
            return None
        self._note_base(path, source)
        return await draft.tab.read()

    def _base(self, path: str) -> Path:
        """Holds the text of the source that its draft builds on."""
        return Path(self._workspace.state_folder, "drafts", digest(os.fsencode(path)))

    def _note_base(self, path: str, source: UnsavedBuffer) -> None:
        self._base(path).parent.mkdir(exist_ok=True)
        self._base(path).write_bytes(source.text.encode())

    async def apply(self, request: ApplyDrafts) -> list[DraftOutcome]:
        reviewed, self._held.reviewed = self._held.reviewed, []
        if not reviewed:
            raise ConflictError("No review is waiting. Run Review Editor Drafts first.")
        return [await self._apply_one(file, request) for file in reviewed]

    async def _apply_one(self, file: ReviewedDraft, request: ApplyDrafts) -> DraftOutcome:
        folders = [os.path.realpath(folder) for folder in request.folders]
        place, outcomes = locate(file.source.tab.path, folders), Outcomes(self._workspace)
        outcome = DraftOutcome(
            file.source.tab.path,
            place.shown,
            "unknown",
            "The editor did not say whether it made the edit. Look at the file.",
            time.time(),
            file.draft.digest,
        )
        try:
            self._admit(file, place, folders, request)
            await _check_unchanged(file)
        except HandrailError as error:
            outcome.status, outcome.detail = "rejected", str(error)
        # Stored before the edit is sent, so that a crash leaves it unknown and not forgotten.
        outcomes.put(outcome)
        if outcome.status == "rejected":
            return outcome
        try:
            was_applied = await file.source.replace(file.draft.text)
        except HandrailError:
            return outcome
        if was_applied:
            outcome.status, outcome.detail = "applied", "Handrail did not save it."
            self._base(place.path).unlink(missing_ok=True)
        else:
            outcome.status, outcome.detail = "rejected", _SOURCE_CHANGED
        outcomes.put(outcome)
        return outcome

    def _admit(
        self, file: ReviewedDraft, place: Place, folders: list[str], request: ApplyDrafts
    ) -> None:
        """By the rules for a task's edit as they stand now. The review was the approval."""
        privacy = self._privacy(folders)
        if objection := _objection(place, privacy):
            raise UsageError(objection)
        as_task = StartTask(command_id=request.command_id, folders=folders, trusted=request.trusted)
        rules = TaskRulebook(self._workspace, as_task, "ask", folders, privacy).current()
        versions = (Version(file.source.digest), Version(file.draft.digest))
        decision = decide(WriteFile(place, Change(place.path, place.shown, *versions), True), rules)
        if decision.verdict == "deny":
            raise UsageError(decision.reason)

    def _privacy(self, folders: Sequence[str]) -> Privacy:
        settings = self._workspace.caller(self._client.env).settings
        return secrecy.privacy(self._workspace, folders, settings)


def _objection(place: Place, privacy: Privacy) -> str | None:
    if place.folder is None:
        return f"{place.shown} is outside this window's folders. Add its folder to the workspace."
    if privacy.objection(place.path) or privacy.objection(place.named):
        return f"{place.shown} is excluded, so Handrail leaves it alone. Edit it yourself."
    return None


async def _check_unchanged(file: ReviewedDraft) -> None:
    if await file.draft.tab.read() != file.draft:
        raise ConflictError(f"The draft was changed or closed after the review. {_REVIEW_AGAIN}")
    if await file.source.tab.read(even_if_saved=True) != file.source:
        raise ConflictError(_SOURCE_CHANGED)
