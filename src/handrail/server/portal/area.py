"""One document for every page of the portal, and the few files that it loads."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from handrail.protocol.errors import HandrailError
from handrail.server.access import Anyone
from handrail.server.area import Area
from handrail.server.errors import not_found
from handrail.server.portal.built import portal_files
from handrail.server.services import Services

# Not a route for every path: that would answer for the API's mistakes too.
PAGES = (
    *("/", "/setup", "/sign-in", "/sign-up", "/forgot", "/verify", "/reset", "/invitation"),
    *("/device", "/account", "/orgs/{page:path}"),
)
# Not `mimetypes`: on Windows the registry can make a script plain text, which browsers refuse.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}

router = APIRouter(include_in_schema=False)
_files: dict[str, bytes] = {}


@asynccontextmanager
async def _loaded(_: Services) -> AsyncIterator[None]:
    try:
        _files.update(await asyncio.to_thread(portal_files))
    except (HandrailError, OSError) as error:  # the API works without it
        logging.getLogger(__name__).warning("There is no portal. %s", error)
    yield


def _send(name: str, request: Request) -> Response:
    content = _files[name]
    headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()[:32]}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, 200, headers, _TYPES.get(PurePath(name).suffix, "text/plain"))


async def show_page(_: Anyone, request: Request) -> Response:
    if not _files:
        missing = "This server has no portal. Its log says why: tell its operator."
        return PlainTextResponse(missing, 503)
    return _send("index.html", request)


@router.get("/assets/{name}")
async def show_asset(_: Anyone, name: str, request: Request) -> Response:
    if name not in _files:
        raise not_found("file")
    return _send(name, request)


for page in PAGES:
    router.get(page)(show_page)

AREA = Area([router], running=_loaded)
