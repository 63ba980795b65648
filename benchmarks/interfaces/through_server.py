"""A member who follows the event stream of a hosted agent, on SQLite."""

import json
import shutil

from history import make_history
from inputs import WINDOW_TOKENS
from interface import Interface
from support.hosted import HostedChat, make_agent
from support.scripted_model import call
from support.team import Team


class Server(Interface):
    title = "Server"

    def __enter__(self) -> "Server":
        team = self.enter_context(Team(self.folder.with_name("team"), turn_steps=1000))
        self.org = team.organization()
        self.agent = make_agent(self.org, self.model, context_window=WINDOW_TOKENS)
        self.model.play(call("write_file", path="first.txt", content="It makes the folder.\n"))
        self.task("Begin.")
        [self.folder] = (team.data / "workspaces").glob(f"{self.agent}-*")
        left_out = shutil.ignore_patterns(".git")
        shutil.copytree(self.project.root, self.folder, ignore=left_out, dirs_exist_ok=True)
        self.history = make_history(self.task, self.model, self.inputs)
        return self

    def task(self, prompt: str, chat: str | None = None) -> str:
        hosted = HostedChat(self.org, self.agent, id=chat)
        with hosted.person.stream("GET", f"{hosted.path}/events") as stream:
            lines = (line for line in stream.iter_lines() if line.startswith("data:"))
            next(lines)  # the snapshot
            self.start_clock()
            turn = hosted.send(prompt)
            for line in lines:
                event = json.loads(line[5:])
                for item in event.get("items") or [event.get("item", {})]:
                    if (item.get("type"), item.get("task")) == ("result", turn):
                        assert item["status"] == "done", item
                        return hosted.id
        raise AssertionError("the stream ended before the result")

    def open(self, chat: str) -> None:
        assert self.org.member.ok("GET", f"{self.org.api}/chats/{chat}/items")["items"]

    def delete(self, chat: str) -> None:
        self.org.member.ok("DELETE", f"{self.org.api}/chats/{chat}")

    def list_chats(self) -> None:
        assert self.org.member.ok("GET", f"{self.org.api}/chats")["items"]
