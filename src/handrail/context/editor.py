"""What the editor shows: its tabs and its diagnostics."""

from collections.abc import Mapping

from handrail.context.scope import Scope
from handrail.context.sections import Section
from handrail.host.text import lines_of
from handrail.protocol.effects import Place
from handrail.protocol.methods.context import Diagnostic, EditorContext

_SEVERITIES = ("error", "warning", "info")
_MESSAGE_CHARACTERS = 300


def tabs_section(editor: EditorContext, places: Mapping[str, Place], scope: Scope) -> Section:
    """`places` holds those of the editor's paths that may leave."""
    rows = []
    if active := places.get(editor.active_file or ""):
        rows.append(f"Active: {active.shown}:{editor.cursor_line}")
    tabs = (places[tab] for tab in editor.open_tabs if tab in places)
    rows += dict.fromkeys(f"Open: {tab.shown}" for tab in tabs if tab != active)
    lines = lines_of(scope.mask("\n".join(rows)))
    return Section("editor", "", lines, scope.limits.file_characters)


def diagnostics_section(
    editor: EditorContext, places: Mapping[str, Place], scope: Scope
) -> Section:
    shown, total = screened_diagnostics(editor, places, scope)
    rows = [f"{d.path}:{d.line} {d.severity} {d.source}".rstrip() + f": {d.message}" for d in shown]
    note = f"Only {len(shown)} of {total} diagnostics are shown." * (total > len(shown))
    return Section("diagnostics", "", rows, note=note)


def screened_diagnostics(
    editor: EditorContext, places: Mapping[str, Place], scope: Scope
) -> tuple[list[Diagnostic], int]:
    """Errors first, and among equals those of the active file; and how many there are in all."""
    found = [diagnostic for diagnostic in editor.diagnostics if diagnostic.path in places]
    found.sort(
        key=lambda d: (_SEVERITIES.index(d.severity), d.path != editor.active_file, d.path, d.line)
    )
    shown = []
    for each in found[: scope.limits.diagnostics]:
        message = " ".join(scope.mask_excerpt(each.message).split())
        if len(message) > _MESSAGE_CHARACTERS:
            message = message[:_MESSAGE_CHARACTERS] + "…"
        path, source = scope.mask(places[each.path].shown), scope.mask(each.source)
        shown.append(Diagnostic(path, each.line, each.severity, message, source))
    return shown, len(found)
