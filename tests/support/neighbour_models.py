"""Drives the models of the neighbour extension, through files in the user's home."""

import json
import shutil
from pathlib import Path
from uuid import uuid4

USER, ASSISTANT = 1, 2
HOLD = {"hold": True}


def text(words):
    return {"text": words}


def tool_call(name, **arguments):
    return {"id": uuid4().hex[:8], "name": name, "input": arguments}


def offer(name, tools=True, images=False, needs_consent=False):
    return {
        "id": name,
        "name": name,
        "family": name,
        "version": "1",
        "maxInputTokens": 64_000,
        "maxOutputTokens": 4000,
        "capabilities": {"toolCalling": tools, "imageInput": images},
        "requiresAuthorization": needs_consent,
    }


class Neighbour:
    def __init__(self, project, *offers):
        self._folder = Path(project.env["HOME"], "neighbour")
        self._folder.mkdir()
        self._put("models.json", offers)

    def play(self, *replies):
        """Each reply is a list of parts."""
        (self._folder / "requests.jsonl").unlink(missing_ok=True)
        self._put("script.json", {"name": uuid4().hex, "replies": replies})

    def prepare_question(self, selector, messages, tools=()):
        """For the command "Neighbour: Ask a Model"."""
        (self._folder / "answers.jsonl").unlink(missing_ok=True)
        self._put("question.json", {"selector": selector, "messages": messages, "tools": tools})

    def noted(self, kind):
        """The `requests` that it got, or the `answers`."""
        file = self._folder / f"{kind}.jsonl"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [json.loads(line) for line in lines]

    def close(self):
        shutil.rmtree(self._folder)

    def _put(self, name, value):
        (self._folder / name).write_text(json.dumps(value))
