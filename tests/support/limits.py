"""Takes a capped engine past one of its limits."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from handrail.protocol.errors import HandrailError
from support.caps import cap
from support.mcp_setup import notices
from support.project import MODEL
from support.web import reply

MEGABYTES, CPU_SECONDS = 600, 15
KIB, MIB, HUGE = 2**10, 2**20, 10**11
IMAGE = 3_750_000


class Limit(NamedTuple):
    most: int
    far: int
    said: str  # a pattern
    attempt: Callable  # takes what is tried and an amount, and gives what it was told

    def check(self, subject, how_far):
        try:
            said = self.attempt(subject, self.far if how_far == "far" else self.most + 1)
        except HandrailError as error:
            said = str(error)
        assert re.search(self.said, said), f"{said[:300]} … {said[-300:]}"


def check_engine(project, limit, how_far):
    """It says so, and the same process goes on."""
    engine = project.connect().status["pid"]
    cap(engine, MEGABYTES, CPU_SECONDS)
    limit.check(project, how_far)
    task = project.start("Fine.", agent="")
    assert (task.result()["text"], task.client.status["pid"]) == ("Fine.", engine)


def sparse(project, path, size, start=b"text\n" * 2000):
    os.truncate(file := project.write(path, start), size)
    return str(file)


def told(project, *calls):
    with open(project.home / "config.toml", "a") as settings:  # or large calls would be compacted
        settings.write(f'\n[models."{MODEL}"]\ncontext_window = 20_000_000\n')
    result = project.start(*calls).result()
    assert result["status"] == "done", result
    return project.model.results[-1]


def shown(task):
    result = task.result()
    return "\n".join([*notices(task), result.get("reason") or ""])


def pouring(media_type, piece, size, start=b""):
    def send(handler):
        handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        reply(start, media_type=media_type)(handler)
        for _ in range(0, size, len(piece)):
            handler.wfile.write(piece)

    return send
