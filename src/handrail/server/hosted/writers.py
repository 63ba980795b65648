"""Makes turns queue for their writes, so that a burst of them leaves connections for requests."""

import asyncio

from handrail.server.services import Services


class Writers(asyncio.Semaphore):
    def __init__(self, services: Services) -> None:
        # SQLite has one writer, and the others would each sleep on a connection.
        super().__init__(6 if services.db.is_postgres else 1)
