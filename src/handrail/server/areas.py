"""The parts of the server. Each is a package whose module `area` has an `AREA`."""

from importlib import import_module

from handrail.server.area import Area

# Routes are matched, and areas started, in this order.
_NAMES = [
    "accounts",
    "gateway",
    "plans",
    "device",
    "oidc",
    "credentials",
    "abilities",  # before the turns that are taken over at the start
    "hosted",
    "workflows",  # at once, since DBOS now brings runs back
    "webhooks",
    "link",
    "portal",
]

AREAS: list[Area] = [import_module(f"handrail.server.{name}.area").AREA for name in _NAMES]
