"""A throwaway project and home, driven through the real `handrail` command or its protocol."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from handrail.rpc.client import Client, connect, new_command_id

HANDRAIL = str(Path(sys.executable).with_name("handrail"))
MODEL = "openai-compatible:scripted"


def wait_until(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return found


class Project:
    program = HANDRAIL

    def __init__(self, folder, model):
        self.root, self.home, self.model = folder / "project", folder / "handrail-home", model
        for path in (self.root, self.home, folder / "user"):
            path.mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "user"),
            "LANG": "C.UTF-8",
            "HANDRAIL_HOME": str(self.home),
            "HANDRAIL_MODEL": MODEL,
            "HANDRAIL_BASE_URL": model.url,
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        self._clients = []

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_bytes()

    def configure(self, text):
        (self.home / "config.toml").write_text(text)

    def git(self, *arguments, cwd=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=cwd or self.root, env=self.env, text=True)

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "start", "--allow-empty")

    def cli(self, *arguments, stdin="", cwd=None):
        return subprocess.run(
            [self.program, *arguments],
            cwd=cwd or self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
        )

    def run(self, *steps, access="full", prompt="Do it.", options=(), cwd=None):
        """Play `steps` through `handrail run --json` and return the result line."""
        self.model.play(*steps)
        done = self.cli("run", "--json", "--access", access, *options, prompt, cwd=cwd)
        assert done.stdout, done.stderr
        return json.loads(done.stdout.removesuffix("\n").rpartition("\n")[2])

    def connect(self) -> Client:
        self._clients.append(connect(str(self.root), self.env))
        return self._clients[-1]

    def start(self, *steps, client=None, **params):
        """Play `steps` in a task begun over the protocol, and return at once."""
        if steps:
            self.model.play(*steps)
        client = client or self.connect()
        defaults = {"prompt": "Do it.", "folders": [str(self.root)], "access": "full"}
        defaults["confirmed_root"] = client.status["root"]
        receipt = client.call("task/start", {"command_id": new_command_id(), **defaults, **params})
        return Task(client, receipt["chat"])

    def close(self):
        for client in self._clients:
            client.close()
        for file in self.home.glob("workspaces/*/engine.json"):
            with suppress(FileNotFoundError):
                root = json.loads(file.read_text())["root"]
                if client := Client.attach(root, self.env):
                    client.stop_engine()


class Task:
    def __init__(self, client, chat):
        self.client, self.chat, self.events = client, chat, []

    def wait_for(self, kind, **fields):
        """Read events up to the next item of this type that has these fields."""
        while True:
            event = self.client.next_event()
            self.events.append(event)
            item = event.get("item", {})
            if event["chat"] == self.chat and {"type": kind, **fields}.items() <= item.items():
                return item
            assert event["chat"] != self.chat or item.get("type") != "result", item

    def mutate(self, method, **params):
        params = {"command_id": new_command_id(), "chat": self.chat, **params}
        return self.client.call(method, params)

    def answer(self, approval, approve=True, **more):
        self.mutate(
            "approval/answer", id=approval["id"], digest=approval["digest"], approve=approve, **more
        )

    def stop(self):
        self.mutate("task/stop")

    def result(self):
        return self.wait_for("result")
