"""What each of the five interfaces has in common."""

import time
from contextlib import ExitStack
from dataclasses import dataclass

from inputs import Inputs
from support.project import Project


@dataclass
class History:
    long_chat: str
    short_chats: list[str]


class Interface(ExitStack):
    """It has a method for each thing that it offers. One returns when the user has the outcome.

    | Method | |
    |---|---|
    | `task(prompt, chat=None)` | Returns the chat |
    | `attach(path)` | A task with this file |
    | `open`, `export`, `diff`, `undo`, `delete` | Of a chat |
    | `list_chats()`, `search_chats(word)` | |
    """

    title: str

    def __init__(self, project: Project, inputs: Inputs, history: History) -> None:
        super().__init__()
        self.project, self.model = project, project.model
        self.inputs, self.history = inputs, history
        self.folder = project.root  # where the tools work
        self.start_clock()

    def start_clock(self) -> None:
        """A method calls this again after what only prepares it."""
        self._began, self._ended = time.perf_counter(), None

    def stop_clock(self) -> None:
        """For a method that has to tidy up."""
        self._ended = time.perf_counter()

    def milliseconds(self) -> float:
        return ((self._ended or time.perf_counter()) - self._began) * 1000
