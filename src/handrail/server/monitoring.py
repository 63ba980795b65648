"""Health and metrics. Other modules add metrics to prometheus_client's own registry."""

import asyncio
import time
from http import HTTPMethod
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Gauge, Histogram, generate_latest
from sqlalchemy import select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handrail.server.access import Anyone, Monitor
from handrail.server.errors import Refusal
from handrail.server.services import Shared
from handrail.server.shapes import View

_PATIENCE_SECONDS = 5
_REQUESTS = Counter("handrail_requests", "Requests answered", ["method", "route", "status"])
_SECONDS = Histogram("handrail_response_seconds", "Time until a response begins", ["route"])
_OPEN = Gauge("handrail_open_requests", "Requests, streams and sockets that are open")

router = APIRouter(tags=["operation"])


class Health(View):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def check_health(_: Anyone, services: Shared) -> Health:
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS), services.db.session() as db:
            await db.execute(select(1))
    except Exception:  # each driver has kinds of its own, and all mean the same here
        raise Refusal(503, "The database does not answer. Check that it runs.") from None
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
async def read_metrics(_: Monitor) -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


def measured(app: ASGIApp) -> ASGIApp:
    async def measuring(scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Labels come from fixed sets: a path itself would let anyone fill the memory.
                route = getattr(scope.get("route"), "path", "none")
                method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
                _REQUESTS.labels(method, route, message["status"]).inc()
                _SECONDS.labels(route).observe(time.perf_counter() - began)
            await send(message)

        with _OPEN.track_inprogress():
            await app(scope, receive, noting)

    return measuring
