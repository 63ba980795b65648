"""Puts the areas together as one web application."""

from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute, APIWebSocketRoute
from starlette.routing import BaseRoute

from handrail import __version__
from handrail.server import monitoring
from handrail.server.access import LEVELS, Anyone
from handrail.server.areas import AREAS
from handrail.server.errors import Failure, answer_failures

_router = APIRouter()


@_router.get("/openapi.json")
async def describe_api(_: Anyone, request: Request) -> dict[str, Any]:
    app: FastAPI = request.app
    return app.openapi()


def create_app() -> FastAPI:
    """Needs no database. Before it serves, `state.services` must be set."""
    app = FastAPI(
        title="Handrail",
        version=__version__,
        description="Send `Authorization: Bearer KEY`. `x-access` says who may call a route.",
        openapi_url=None,  # and with it the pages that load scripts from a CDN
        redirect_slashes=False,
        responses={"4XX": {"model": Failure, "description": "Refused"}},
    )
    answer_failures(app)
    for router in (
        _router,
        monitoring.router,
        *(router for area in AREAS for router in area.routers),
    ):
        for route in router.routes:
            declare_access(route)
        app.include_router(router)
    return app


def declare_access(route: BaseRoute) -> None:
    if not isinstance(route, APIRoute | APIWebSocketRoute):
        raise TypeError(f"{route} cannot say who may call it. Use plain routes of an APIRouter.")
    levels = set(_levels(route.dependant))
    if len(levels) != 1:
        raise TypeError(f"{route.path} must take exactly one of the dependencies in access.py.")
    if isinstance(route, APIRoute):
        route.openapi_extra = {**(route.openapi_extra or {}), "x-access": levels.pop()}


def _levels(dependant: Dependant) -> Iterator[str]:
    for needed in dependant.dependencies:
        if needed.call in LEVELS:
            yield LEVELS[needed.call]
        yield from _levels(needed)
