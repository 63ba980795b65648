"""Hosted agents on the scripted model, and a client that shows a chat as its stream says."""

import json
import secrets
import threading
import time

import httpx

from support.project import wait_until
from support.team import Person
from support.team_models import enable_model


def make_agent(org, model, instructions="", name="Helper", **facts):
    """`facts` are the model's, such as its context_window."""
    body = {"name": name, "instructions": instructions, "model": enable_model(org, model, **facts)}
    return org.owner.ok("POST", f"{org.api}/agents", body)["id"]


class HostedChat:
    def __init__(self, org, agent, person=None, id=None):
        self.person = person or org.member
        self.id = id or self.person.ok("POST", f"{org.api}/chats", {"agent": agent})["id"]
        self.path = f"{org.api}/chats/{self.id}"

    def send(self, text, **more):
        body = {"command_id": secrets.token_hex(8), "text": text, **more}
        return self.person.ok("POST", f"{self.path}/messages", body)["turn"]

    def items(self, kind=None):
        items = self.person.ok("GET", f"{self.path}/items", params={"limit": 1000})["items"]
        return [item for item in items if kind in (None, item["type"])]

    def result(self, turn):
        def found():
            time.sleep(0.03)
            return [item for item in self.items("result") if item["task"] == turn]

        return wait_until(found, 120)[0]

    def ask(self, text, **more):
        return self.result(self.send(text, **more))

    def stop(self):
        self.person.ok("POST", f"{self.path}/stop")

    def watch(self, at=None):
        return Watcher(self.person, f"{self.path}/events", at)


class Watcher:
    """For `with`. Like a browser's EventSource, it connects again until it is told `closed`."""

    def __init__(self, person, path, at=None):
        self.frames = []  # each a name and its data
        self.closed = None
        url = at.url if at else person.base_url
        self._client = Person(url, headers=person.headers, cookies=dict(person.cookies))
        self._path, self._shown, self._is_wanted = path, {}, True

    def __enter__(self):
        threading.Thread(target=self._follow, daemon=True).start()
        wait_until(lambda: self.frames)
        return self

    def __exit__(self, *_):
        self._is_wanted = False

    def items(self, kind=None):
        shown = sorted(self._shown.copy().items())
        return [item for _, item in shown if kind in (None, item["type"])]

    def texts(self, kind):
        return [item["text"] for item in self.items(kind)]

    def result(self, turn):
        return wait_until(lambda: [i for i in self.items("result") if i["task"] == turn], 120)[0]

    def _follow(self):
        with self._client:
            while self._is_wanted and not self.closed:
                try:
                    self._read()
                except httpx.TransportError:
                    time.sleep(0.1)

    def _read(self):
        with self._client.stream("GET", self._path) as reply:
            reply.raise_for_status()
            rest = b""
            for data in reply.iter_bytes():
                *frames, rest = (rest + data).split(b"\n\n")
                for frame in frames:
                    fields = dict(line.partition(b": ")[::2] for line in frame.split(b"\n"))
                    if b"data" in fields:
                        self._show(fields.get(b"event", b"").decode(), json.loads(fields[b"data"]))
                if not self._is_wanted:
                    return

    def _show(self, name, data):
        match name or data["type"]:
            case "snapshot":
                self._shown = {item["id"]: item for item in data["items"]}
            case "upsert":
                self._shown[data["item"]["id"]] = data["item"]
            case "delta":
                item = self._shown[data["id"]]
                self._shown[data["id"]] = {**item, "text": item["text"] + data["text"]}
            case "discard":
                del self._shown[data["id"]]
            case "closed":
                self.closed = data["message"]
        self.frames.append((name or data["type"], data))
