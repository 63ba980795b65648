"""Argon2, which takes 64 MB and a good part of a second, so only a few hashes run at once."""

import asyncio
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import Field

from handrail.server.errors import Refusal
from handrail.server.shapes import Text

T = TypeVar("T")
WORKERS, MOST_WAITING = 2, 40

Password = Annotated[Text, Field(max_length=256)]
NewPassword = Annotated[Text, Field(min_length=12, max_length=256)]


class Hashing:
    def __init__(self) -> None:
        self._argon2 = PasswordHasher()
        self._pool = ThreadPoolExecutor(WORKERS, "argon2")
        self._places = asyncio.Semaphore(WORKERS + MOST_WAITING)

    async def hash(self, password: str) -> str:
        return await self._run(lambda: self._argon2.hash(_normal(password)))

    async def matches(self, password: str, stored: str | None) -> bool:
        if stored is None:
            await self.hash(password)  # takes as long, so the time tells nobody who has an account
            return False
        try:
            return await self._run(lambda: self._argon2.verify(stored, _normal(password)))
        except VerificationError:
            return False

    async def _run(self, work: Callable[[], T]) -> T:
        if self._places.locked():
            message = "Too many people are signing in. Try again in a few seconds."
            raise Refusal(429, message, headers={"Retry-After": "5"})
        async with self._places:
            return await asyncio.get_running_loop().run_in_executor(self._pool, work)


def _normal(password: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFKC", password)
