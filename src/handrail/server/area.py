"""What a part of the server brings to it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from fastapi import APIRouter

from handrail.server.services import Services


@dataclass(frozen=True)
class Area:
    routers: Sequence[APIRouter] = ()
    # Entered before the first request, and left after the last.
    running: Callable[[Services], AbstractAsyncContextManager[object]] | None = None
    body_limits: Mapping[str, int] = field(default_factory=dict)  # bytes, by the route's path
