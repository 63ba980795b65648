"""The context as a workflow gets it: the same sections, in the shapes of the L2M contract."""

import os
from contextlib import suppress
from typing import Any

import msgspec

from handrail.context.briefing import Briefing, Gathered
from handrail.context.editor import screened_diagnostics
from handrail.context.git import UNBORN
from handrail.context.scope import Scope
from handrail.context.sections import Section, fit, window
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError
from handrail.protocol.log import MEMORY, SKILL_CATALOG
from handrail.protocol.methods.context import ContextRequest, EditorContext
from handrail.protocol.methods.tasks import StartTask

Fields = dict[str, Any]

_OPEN_FILES = 50
_CONTRACT = (
    "You are a coding agent in the user's editor, and see only the context that comes with each "
    "message. Reply with one JSON object: `message` (Markdown), and as needed `actions`, `codes`, "
    "`attachments`, `context_update` and `follow_up_question`. An action is "
    '{"type":"patch","title":…,"diff":a unified diff with relative paths} or '
    '{"type":"command","title":…,"command":…}. The user approves each, and its outcome comes with '
    "their next message.\n"
)


def as_variables(gathered: Gathered, request: ContextRequest | StartTask, scope: Scope) -> Briefing:
    """A workflow keeps nothing, so all of the context goes with every message.

    The text is the system prompt, in which an erased fact can be found, and then JSON.
    """
    briefing = Briefing("", [], [*gathered.left_out], [*gathered.warnings], gathered.attached)
    briefing.expanded = gathered.expanded
    bundle = _Bundle(request, scope, briefing)
    for section in gathered.sections:
        bundle.add(section)
    variables = msgspec.json.format(msgspec.json.encode(bundle.variables())).decode()
    briefing.text = f"{bundle.system_prompt}{variables}\n"
    return briefing


def taken_apart(text: str) -> tuple[str, Fields]:
    """The system prompt and the variables in the text of such a briefing."""
    system_prompt, opening, rest = text.rpartition("\n{\n")
    return system_prompt, msgspec.json.decode(opening + rest)


class _Bundle:
    def __init__(
        self, request: ContextRequest | StartTask, scope: Scope, briefing: Briefing
    ) -> None:
        self._scope, self._briefing = scope, briefing
        self._editor = (request.editor if request.ide_context else None) or EditorContext()
        self._places = self._admitted()
        self._pinned = set(map(os.path.realpath, request.pinned))
        self._room, self._cut = scope.limits.total_characters, list[str]()
        self.system_prompt = _CONTRACT
        self._active: Fields | None = None
        self._selection: Fields | None = None
        self._files: list[Fields] = []
        self._diagnostics: list[Fields] = []
        self._git: Fields = {"available": False, "reason": "no git state was collected"}
        self._diffs = {kind: Section(kind) for kind in ("diff", "staged")}

    def add(self, section: Section) -> None:
        kind, limits = section.kind, self._scope.limits
        if kind.startswith(("instructions", MEMORY)) and kind != SKILL_CATALOG:
            fitted = fit(section, self._room)
            self.system_prompt += fitted.text if fitted else ""
            self._room -= len(fitted.text) if fitted else 0
            if not fitted or fitted.cut:
                self._lose(section, "there was no room for all of it")
        elif kind == "image":
            self._lose(section, "a workflow takes no images")
        elif kind == "file":
            self._add_file(section)
        elif kind in ("excerpt", "paste", "folder"):
            self._files.append({"path": section.name, "content": self._take(section)})
        elif kind == "selection":
            first, last = section.first_line or 1, len(section.lines) - 1
            start = {"line": first, "character": 1}
            end = {"line": first + last, "character": len(section.lines[last]) + 1}
            text = self._take(section)
            self._selection = {"isEmpty": False, "start": start, "end": end, "text": text}
        elif kind == "diagnostics":
            self._add_diagnostics()
        elif kind in ("git", *self._diffs) and section.name:
            self._lose(section, "a workflow gets git's state of the first folder only")
        elif kind == "git":
            branch, *changes = section.lines
            status = self._take(Section("git", "", changes, limits.file_characters))
            root = self._scope.mask(self._scope.folders[0])
            branch = branch.removeprefix(UNBORN).removesuffix(", clean")
            self._git = {"available": True, "root": root, "branch": branch, "status": status}
        elif kind in self._diffs:
            self._diffs[kind] = section

    def variables(self) -> Fields:
        scope, editor = self._scope, self._editor
        if self._git["available"]:
            unstaged, staged = map(self._take, self._diffs.values())
            self._git["diff"] = {"unstaged": unstaged, "staged": staged}
        cursor = {"line": editor.cursor_line, "character": 1}
        nothing: Fields = {"isEmpty": True, "start": cursor, "end": cursor, "text": _bounded("", 0)}
        selection = self._selection or (nothing if self._active else None)
        folders = [{"name": os.path.basename(f), "path": f} for f in map(scope.mask, scope.folders)]
        total = scope.limits.total_characters
        return {
            "client": "vscode-l2m-agent",
            "phase": "phase-5-session-memory",
            "workspace": {**folders[0], "folders": folders},
            "activeFile": self._active and {**self._active, "selection": selection},
            "openFiles": self._open_files(),
            "diagnostics": self._diagnostics,
            "git": self._git,
            "pinnedFiles": self._files,
            "contextBudget": {
                "maxChars": total,
                "usedChars": total - self._room,
                "remainingChars": self._room,
                "truncated": bool(self._cut),
                "truncatedItems": self._cut,
            },
            "selection": selection,
            "selectedText": selection["text"]["text"] if selection else "",
            "pinnedFilePaths": [file["path"] for file in self._files],
        }

    def _admitted(self) -> dict[str, Place]:
        editor, places = self._editor, {}
        named = [editor.active_file or "", *editor.open_tabs, *(d.path for d in editor.diagnostics)]
        for path in dict.fromkeys(filter(None, named)):
            with suppress(HandrailError):  # the gathering has said why
                places[path] = self._scope.admit(path)
        return places

    def _add_file(self, section: Section) -> None:
        path = section.source[0] if section.source else ""
        about = {"path": section.name, "isDirty": bool(section.note)}
        active = self._places.get(self._editor.active_file or "")
        if active and active.path == path:
            start, end = window(section, self._allowance(section))
            text = self._take(section, start, end)
            self._active = about | {
                "languageId": self._editor.language,
                "lineCount": len(section.lines),
                "nearby": {"startLine": start + 1, "endLine": max(end, start + 1), "text": text},
            }
        if section.is_attached or path in self._pinned:
            self._files.append(about | {"content": self._take(section)})

    def _add_diagnostics(self) -> None:
        for each in screened_diagnostics(self._editor, self._places, self._scope)[0]:
            if len(each.message) <= self._room:
                self._room -= len(each.message)
                position = {"line": each.line, "character": 1}
                self._diagnostics.append(
                    {
                        "path": each.path,
                        "severity": "information" if each.severity == "info" else each.severity,
                        "source": each.source,
                        "range": {"start": position, "end": position},
                        "message": _bounded(each.message, len(each.message)),
                    }
                )

    def _open_files(self) -> list[Fields]:
        editor, unsaved = self._editor, set(self._scope.editors.unsaved_paths())
        tabs = dict.fromkeys(tab for tab in editor.open_tabs if tab in self._places)
        return [
            {
                "path": self._scope.mask(self._places[tab].shown),
                "isActive": tab == editor.active_file,
                "isDirty": self._places[tab].path in unsaved,
            }
            for tab in list(tabs)[:_OPEN_FILES]
        ]

    def _allowance(self, section: Section) -> int:
        return min(self._room, section.limit or self._room)

    def _take(self, section: Section, start: int = 0, end: int = 0) -> Fields:
        """Whole lines where there is room for one, since a patch has to quote them."""
        room, size = self._allowance(section), len("\n".join(section.lines))
        text = "\n".join(section.lines[start : end or None])
        if len(text) > room:
            text = text[: room + 1].rpartition("\n")[0] or text[:room]
        self._room -= len(text)
        if len(text) < size:
            self._lose(section, f"only {len(text):,} of {size:,} characters are sent")
        return _bounded(text, size)

    def _lose(self, section: Section, why: str) -> None:
        self._cut.append(section.name or section.kind)
        self._briefing.left_out.append(f"{section.label}: {why}.")
        self._briefing.warnings += self._briefing.left_out[-1:] * section.is_attached


def _bounded(text: str, original: int) -> Fields:
    sizes = {"originalChars": original, "includedChars": len(text)}
    return {"text": text, "truncated": len(text) < original, **sizes}
