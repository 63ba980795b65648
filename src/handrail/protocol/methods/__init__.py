"""The engine's JSON-RPC methods. Each area has its handlers in `engine/handlers/`."""

import importlib

from handrail.protocol.methods.base import Table

# An area is imported when a method is first looked for in it, so those of a plain task come first.
AREAS = (
    "engine",
    "tasks",
    "jobs",
    "chats",
    "editor",
    "context",
    "account",
    "changes",
    "composer",
    "connectors",
    "drafts",
    "exports",
    "extensions",
    "follow_ups",
    "inspect",
    "lm",
    "mcp",
    "models",
    "oversight",
    "permissions",
    "prompts",
    "screenshots",
    "settings",
    "usage",
    "workflows",
    "worktrees",
)


def methods_of(area: str) -> Table:
    table: Table = importlib.import_module(f"{__name__}.{area}").METHODS
    return table


def area_of(method: str) -> str | None:
    return next((area for area in AREAS if method in methods_of(area)), None)


def all_methods() -> Table:
    return {name: types for area in sorted(AREAS) for name, types in methods_of(area).items()}
