"""Finds a rule under `[tools]` that could never match. A deny rule must not fail in silence."""

import re

from handrail.protocol.settings import ToolSettings


def first_fault(tools: ToolSettings) -> str | None:
    for rule in (*tools.deny, *tools.allow):
        is_futile = rule in tools.allow and rule.partition(" ")[0] == "editor"
        if advice := "the editor tool asks every time" if is_futile else _advice(rule):
            return f"the rule `{rule}` under [tools] would never apply: {advice}."
    return None


def _advice(rule: str) -> str | None:
    kind, _, target = rule.partition(" ")
    if rule.startswith("mcp_"):
        return "write `mcp SERVER/TOOL`"
    if "*" in kind:
        return None
    if kind == "mcp":
        return None if re.search("[/*]", target) else "write `mcp SERVER/TOOL`, or `mcp SERVER/*`"
    if kind == "editor":
        return None if target in ("*", "eval") else "write `editor *`"
    if kind not in ("fetch", "browser"):
        kinds = "fetch, browser, mcp or editor"
        return f"begin it with {kinds}. Commands have their rules under [commands]"
    if not target:
        return f"name a site, or all with `{kind} *`"
    if not re.fullmatch(r"[a-z0-9_.:*?!\[\]-]+", target):
        return f"give the host alone, in lower case and in ASCII, as in `{kind} example.com`"
    if re.fullmatch(r"(127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|.*\.localhost)(:.*)?", target):
        return "this machine is called `localhost`"
    if re.fullmatch(r"(?!localhost:)[^*?]*:(80|443)", target):
        return "leave out the port when it is 80 or 443"
    return None
