"""A session's prompt turns, one at a time."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

from handrail.acp import asking, commands, content
from handrail.acp.choices import Choices, is_narrower
from handrail.acp.peer import INVALID_REQUEST, AcpError, Id, Json
from handrail.acp.screen import Screen
from handrail.acp.work import Work, stop_reason
from handrail.api import ConflictError, HandrailError, Options, UsageError, Workspace
from handrail.protocol.methods.base import Access
from handrail.protocol.methods.context import Attachment


class Turns:
    def __init__(
        self, workspace: Workspace, screen: Screen, choices: Choices, has_chat: bool
    ) -> None:
        self.has_chat = has_chat  # the engine makes it with the first task
        self.work: Work | None = None
        self.request: Id = None
        self._workspace, self._screen, self._choices = workspace, screen, choices
        self._turn = threading.Lock()
        self._is_cancelled = False
        self._confirmation: Future[Any] = Future()

    def begin(self, request: Id, text: str, attached: list[Attachment]) -> Callable[[], Json]:
        """Returns the rest of the turn, which a cancellation can now no longer overtake."""
        if not self._turn.acquire(blocking=False):
            raise AcpError(INVALID_REQUEST, "This session is at work. Wait for it, or cancel it.")
        self._screen.is_in_a_turn = True
        self.request, self._is_cancelled = request, False

        def rest() -> Json:
            try:
                reason = self._run(text, attached)
            except HandrailError:
                if not self._is_cancelled:
                    raise
                reason = "cancelled"
            finally:
                was_cancelled, self.request = self._is_cancelled, None
                self._screen.is_in_a_turn = False
                self._turn.release()
            return {"stopReason": "cancelled" if was_cancelled else reason}

        return rest

    def cancel(self) -> None:
        self._is_cancelled = True
        self._confirmation.cancel()
        if work := self.work:
            work.asking.is_cancelled = True
        self._screen.peer.in_background(self._enforce)

    def stop(self) -> None:
        """Returns once no task of this session is running."""
        self.cancel()
        with self._turn, suppress(HandrailError):
            if self.work:
                self.work.task.stop()
                self.work.task.result()

    def choose(self, name: str, value: str) -> None:
        self._choices.set(name, value)
        if name == "mode":
            self._screen.update("current_mode_update", currentModeId=value)
            self._screen.update(
                "config_option_update", configOptions=self._choices.config_options()
            )
            self._screen.peer.in_background(self._enforce)

    def _enforce(self) -> None:
        """No task goes on after a cancellation, or with more access than the client shows."""
        with suppress(HandrailError):  # it has ended, or another client has taken it over
            if (work := self.work) and work.asking.is_cancelled:
                work.task.stop()
            elif work and is_narrower(self._choices.mode, work.access):
                work.task.pause()

    def _run(self, text: str, attached: list[Attachment]) -> str:
        command, text = commands.named_in(text)
        if self.work and not command and self._answer(self.work, text, attached):
            return self._follow(self.work)
        if self.work:  # its question is no longer open, or is passed over
            self._enforce()
            self.work.task.pause()
            while not self.work.follow():
                pass
            self._end(self.work)
        if command and not self.has_chat:
            raise UsageError(f"There is nothing to {command} yet. Send a message first.")
        commands.check_rest(command, text, bool(attached))
        if command == "compact":
            commands.compact(self._workspace, self._screen)
        elif command in ("undo", "redo"):
            commands.restore(self._workspace, self._screen, command)
        elif access := self._access_for(command):
            return self._follow(self._start(command, text, attached, access))
        return "end_turn"

    def _answer(self, work: Work, text: str, attached: list[Attachment]) -> bool:
        if work.question and not work.asking.is_cancelled:
            with suppress(ConflictError):
                if attached:
                    work.task.steer("This goes with my answer.", attached)
                work.task.answer(work.question, asking.from_words(work.question, text))
                return True
        return False

    def _access_for(self, command: str | None) -> Access | None:
        """Settled once, since the mode can change at any moment. None if the turn is cancelled."""
        if command == "approve" and self._choices.mode == "read-only":
            if not self._screen.state.plan_awaits_approval:
                raise UsageError("No plan awaits approval. Ask for one first.")
            self.choose("mode", "ask")
        access = self._choices.mode
        if access == "full" and not self._confirm_full_access():
            self.choose("mode", access := self._choices.mode_before_full)
        return None if self._is_cancelled else access

    def _start(
        self, command: str | None, text: str, attached: list[Attachment], access: Access
    ) -> Work:
        workspace, chat = self._workspace, self._screen.session
        options = self._choices.for_a_task(workspace)
        options |= Options(access=access, interactive=True, approve_plan=command == "approve")
        if command == "resume":
            options |= Options(max_cost=commands.cap_in(text)) if text else Options()
            task = workspace.resume(chat, **options)
        else:
            known = chat if self.has_chat else None
            task = workspace.start(text, attach=attached, chat=known, new_chat=chat, **options)
        self.work = Work(task, access, self._screen)
        if self._is_cancelled:
            self.work.asking.is_cancelled = True
        self._enforce()
        if not self.has_chat:
            self.has_chat = True
            for title in (found.title for found in workspace.chats(20) if found.id == chat):
                self._screen.update("session_info_update", title=title)
        return self.work

    def _follow(self, work: Work) -> str:
        result = None
        try:
            result = work.follow()
        finally:
            if not work.question:
                self._end(work)
        return stop_reason(result, self._screen) if result else "end_turn"

    def _end(self, work: Work) -> None:
        self.work = None
        if work.access == self._choices.mode == "full":
            self.choose("mode", self._choices.mode_before_full)

    def _confirm_full_access(self) -> bool:
        name = f"full-access-{os.urandom(6).hex()}"
        card: Json = {"toolCallId": name, "title": "Give this task full access", "kind": "other"}
        card["content"] = content.words(
            f"In {self._workspace.root}, Handrail will edit files and run any command without "
            "asking and without a sandbox. This covers one task."
        )
        options = [
            asking.option("once", "Allow for this task", "allow_once"),
            asking.option("reject", "Go on without it", "reject_once"),
        ]
        self._confirmation, chosen = asking.ask_permission(self._screen, card, options), "cancelled"
        if self._is_cancelled:
            self._confirmation.cancel()
        with suppress(CancelledError):
            chosen = asking.choice(self._confirmation.result())
        status = "completed" if chosen == "once" else "failed"
        self._screen.card({"toolCallId": name, "status": status})
        self._is_cancelled |= chosen == "cancelled"
        return chosen == "once"
