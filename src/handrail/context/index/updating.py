"""Decides what may go into a folder's index, and has another process put it there."""

import asyncio
import os

import msgspec

from handrail import installation
from handrail.context.commits import latest_commits
from handrail.context.index.order import Order
from handrail.context.listing import Listing
from handrail.context.scope import Scope
from handrail.host.grammars import GRAMMAR_OF, suffix_of

MAX_FILES = 100_000
COMMITS = 300
_SECONDS = 90  # it stops by itself long before


async def update(file: str, listing: Listing, scope: Scope, is_awaited: bool) -> None:
    commits = await latest_commits(listing.folder, scope, COMMITS)
    paths = await _admitted(listing, scope)
    room = scope.limits.index_megabytes * 10**6
    order = Order(file, listing.folder, paths, commits, scope.redactor.known, room, is_awaited)
    os.makedirs(os.path.dirname(file), 0o700, exist_ok=True)
    command = installation.python("-m", "handrail.context.index.building")
    process = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.PIPE)
    assert process.stdin
    try:
        process.stdin.write(msgspec.json.encode(order) + b"\n")
        async with asyncio.timeout(_SECONDS):
            await process.wait()
    finally:
        if process.returncode is None:
            process.kill()
        process.stdin.close()


async def _admitted(listing: Listing, scope: Scope) -> list[str]:
    """Source code first, in case there is no room for all."""
    scope.privacy.refresh()
    code: list[str] = []
    others: list[str] = []
    for number, path in enumerate(listing.paths):
        if not path.endswith("/") and not scope.privacy.objection(listing.absolute(path)):
            (code if suffix_of(path) in GRAMMAR_OF else others).append(path)
        if number % 500 == 0:
            await asyncio.sleep(0)
    return (code + others)[:MAX_FILES]
