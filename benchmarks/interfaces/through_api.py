"""A program that keeps its workspace open."""

from interface import Interface

from handrail.api import Workspace
from handrail.protocol.changes import Restored, TaskDiff
from handrail.protocol.methods.base import Empty
from handrail.protocol.methods.changes import ShowDiff, Undo
from handrail.protocol.methods.chats import ChatListing, DeleteChat, ListChats
from handrail.protocol.methods.context import ContextPreview, ContextRequest
from handrail.protocol.methods.exports import ExportChat, ExportPiece
from handrail.rpc.client import new_command_id


class Api(Interface):
    title = "Python API"

    def __enter__(self) -> "Api":
        self.workspace = self.enter_context(Workspace(self.folder, env=self.project.env))
        return self

    def task(self, prompt: str, chat: str | None = None, **options: object) -> str:
        task = self.workspace.start(prompt, chat=chat, access="auto", **options)
        assert (result := task.result()).status == "done", result
        return task.chat

    def build_index(self) -> None:
        """A review waits for the index, but not for ever."""
        folders = self.workspace.folders
        request = ContextRequest(prompt="Index it.", folders=folders, trusted=True)
        while True:
            self.start_clock()
            self.workspace.call("context/preview", request, ContextPreview)
            if self.milliseconds() < 10_000:
                return

    def attach(self, path: str) -> None:
        self.task("Look.", attach=[path])

    def open(self, chat: str) -> None:
        self.workspace.history(chat)

    def export(self, chat: str) -> None:
        after = 0
        while after is not None:
            request = ExportChat(chat=chat, after=after)
            after = self.workspace.call("chat/export", request, ExportPiece).next

    def diff(self, chat: str) -> None:
        assert self.workspace.call("change/diff", ShowDiff(chat=chat), TaskDiff).files

    def undo(self, chat: str) -> None:
        self.workspace.call("change/undo", Undo(command_id=new_command_id(), chat=chat), Restored)

    def delete(self, chat: str) -> None:
        request = DeleteChat(command_id=new_command_id(), chat=chat)
        self.workspace.call("chat/delete", request, Empty)

    def list_chats(self) -> None:
        self.workspace.chats()

    def search_chats(self, word: str) -> None:
        assert self.workspace.call("chat/list", ListChats(query=word), ChatListing).chats
