"""A task at work, and who controls it."""

import asyncio
from dataclasses import dataclass, field

from handrail.agent.journal import Journal
from handrail.agent.window import Window
from handrail.engine.connection import Connection
from handrail.gate.approvals import Approvals
from handrail.runners.runner import Runner


@dataclass(eq=False, repr=False)
class RunningTask:
    runner: Runner
    journal: Journal
    window: Window | None  # a hosted agent's is on the server
    approvals: Approvals
    is_detached: bool
    client: Connection  # its latest controller, which may have left
    finished: asyncio.Task[None] = field(init=False)

    @property
    def controller(self) -> Connection | None:
        return None if self.client.is_closed else self.client

    def hand_to(self, client: Connection, can_approve: bool) -> None:
        self.client = client
        client.subscribe(self.journal.feed)
        self.journal.feed.change(controller=client.identity)
        if can_approve:
            self.approvals.someone_can_answer = True
        else:
            self.approvals.abandon()
        if client.is_closed:
            self.lose_controller()

    def lose_controller(self) -> None:
        self.journal.feed.change(controller=None)
        if self.is_detached:
            self.approvals.abandon()
        else:
            self.pause("The client that controlled this task went away.")

    def pause(self, reason: str) -> None:
        if self.journal.task_is_open:
            self.journal.feed.change(is_pausing=True)
            self.runner.pause(reason)
