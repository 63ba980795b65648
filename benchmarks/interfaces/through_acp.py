"""An editor that keeps `handrail acp` running, and draws nothing."""

import json

from interface import Interface
from support.acp_client import AcpClient


class _Editor(AcpClient):
    def _checked(self, line: bytes) -> dict:
        return json.loads(line)  # the schema's check would take longer than Handrail does

    def send(self, method: str, **params: object) -> int:
        self.frames.clear()
        return super().send(method, **params)


class Acp(Interface):
    title = "ACP"

    def __enter__(self) -> "Acp":
        self.editor = _Editor(self.project, "--access", "auto")
        self.callback(self.editor.close)
        self.editor.initialize()
        return self

    def task(self, prompt: str, chat: str | None = None, *blocks: dict) -> str:
        if chat:
            self.editor.load(chat, "session/resume")
        chat = chat or self.editor.new()
        self.start_clock()
        assert self.editor.prompt(chat, prompt, *blocks) == "end_turn"
        return chat

    def attach(self, path: str) -> None:
        link = {"type": "resource_link", "name": path, "uri": (self.folder / path).as_uri()}
        self.task("Look.", None, link)

    def open(self, chat: str) -> None:
        self.editor.load(chat)

    def undo(self, chat: str) -> None:
        self.editor.prompt(chat, "/undo")

    def delete(self, chat: str) -> None:
        self.editor.call("session/delete", sessionId=chat)

    def list_chats(self) -> None:
        assert self.editor.call("session/list", cwd=str(self.folder))["sessions"]
