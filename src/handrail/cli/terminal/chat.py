"""The interactive chat: reads a message, runs it as a task, and obeys the slash commands."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import handrail
from handrail.cli import chats, diff, exits, jobs, redo, undo, worktrees
from handrail.cli.arguments import DEFAULT_ACCESS, Parser, pinnable
from handrail.cli.images import read_image
from handrail.cli.memory import use_memory
from handrail.cli.next_steps import mention_chat_commands
from handrail.cli.queue import change_queue, message_number, queue_lines
from handrail.cli.task import Task
from handrail.cli.task_listing import find_task
from handrail.cli.terminal import facts
from handrail.cli.terminal.choices import Choices
from handrail.cli.terminal.composer import Composer
from handrail.cli.terminal.help import KEYS, SLASH_COMMANDS
from handrail.cli.terminal.view import TerminalView
from handrail.cli.text import count, one_line, say, show, warn
from handrail.cli.views import wording
from handrail.cli.workspace import connect_here, current_folder
from handrail.protocol.errors import HandrailError, UsageError
from handrail.rpc.client import Client

if TYPE_CHECKING:
    from handrail.rpc.client import Json

_RECALLED_ITEMS = 30
_PLAN_FIRST = "Plan this with the plan tool, with acceptance criteria, for me to approve:"


class Chat:
    def __init__(self, settings: Json) -> None:
        self._settings = settings
        self._client = connect_here()
        self._choices = Choices(settings, self._reconnect)
        self._images: list[Json] = []
        self._draft = ""
        self._leaving = False

    def run(self) -> int:
        say(f"Handrail {handrail.__version__} in {one_line(current_folder())}")
        say(f"{self._choices} · /help")
        if self._settings.pop("continue_latest"):
            self._open(chats.latest_chat(self._client))
        elif self._settings["chat"]:
            self._open(self._settings["chat"])
        composer = Composer(self._commands)
        while not self._leaving:
            say()
            message, self._draft = composer.read(self._draft), ""
            try:
                with suppress(SystemExit):  # --help
                    self._handle("/quit" if message is None else message)
            except HandrailError as error:
                warn(str(error))
        if self._settings["chat"]:
            say(f"To go on: handrail --chat {self._settings['chat']}")
        return exits.DONE

    def _handle(self, message: str) -> None:
        name, _, argument = message.strip().partition(" ")
        # "/etc/hosts is wrong" and "/tmp is full" are messages, and the engine expands a prompt.
        is_command = name.startswith("/") and name[1:].isalpha() and not os.path.exists(name)
        if name in SLASH_COMMANDS or (is_command and name not in self._commands()):
            self._obey(name, argument.strip())
        elif name:
            self._send(message)

    def _commands(self) -> dict[str, str]:
        """The chat's own, which no prompt file can replace, and then the prompts."""
        commands = dict(SLASH_COMMANDS)
        with suppress(HandrailError):  # the next message reports it
            here = {"folders": [current_folder()], "trusted": True}
            for prompt in self._reconnect().call("prompt/list", here)["prompts"]:
                meaning = "  ".join(filter(None, [prompt["argument_hint"], prompt["description"]]))
                commands.setdefault(f"/{one_line(prompt['name'])}", one_line(meaning))
        return commands

    def _reconnect(self) -> Client:
        """The engine may have been stopped or upgraded while the user was writing."""
        self._client.close()
        self._client = connect_here()
        return self._client

    def _send(self, typed: str, /, **terms: object) -> None:
        self._draft = typed  # not lost if the task cannot start
        task = Task(self._reconnect())
        params = {**self._settings, "prompt": typed, "images": self._images, **terms}
        try:
            self._follow(task, lambda: task.start({**params, "folders": [current_folder()]}))
        finally:
            if task.chat and params["images"]:
                self._images = []
            if task.chat and params["access"] == "full":
                self._choices.end_full_access()

    def _follow(self, task: Task, start: Callable[[], None] | None) -> None:
        view = TerminalView()
        try:
            result = task.follow(lambda: view, start)
        except KeyboardInterrupt:
            if task.is_ours or task.terminated:
                raise
            self._reconnect()  # it had not begun, or was only watched
            return
        finally:
            if task.chat:
                self._settings["chat"], self._draft = task.chat, view.draft
        task.mention_jobs()
        if task.terminated:
            raise KeyboardInterrupt
        mention_chat_commands(task.state, result)

    def _join(self, takes_control: bool) -> None:
        task = Task(self._reconnect())
        task.join(self._chat(), find_task(task.client, self._chat())["id"])
        if takes_control:
            task.take(can_approve=True)
        self._follow(task, None)

    def _go_on(self, name: str, argument: str) -> None:
        parser = Parser(name, SLASH_COMMANDS[name])
        parser.prog = name
        parser.add_access("the chat's")
        parser.add_caps()
        given = {
            k: v for k, v in vars(parser.parse_args(_words(argument))).items() if v is not None
        }
        if name == "/approve" and self._settings["access"] == "read-only":
            self._choices.change("access", DEFAULT_ACCESS)
        how = {"resume" if name == "/resume" else "approve_plan": True}
        self._send("", chat=self._chat(), worktree=False, images=[], **how, **given)

    def _queue(self, argument: str) -> None:
        task = Task(self._reconnect())
        verb, *words = argument.split(maxsplit=2) or ["list"]
        if verb == "send":
            params = {"chat": self._chat(), "id": message_number(words)}
            self._follow(task, lambda: task.start(params, "followup/send"))
            return
        task.chat = self._chat()
        if verb != "list":
            change_queue(task, verb, words)
        show("\n".join(queue_lines(self._state()["follow_ups"])) or "No message is waiting.")

    def _pin(self, typed: str) -> None:
        pinned, path = self._settings["pinned"], os.path.abspath(os.path.expanduser(typed))
        if typed and path in pinned:
            pinned.remove(path)
        elif typed:
            pinned.append(pinnable(typed))
        say(f"Pinned: {one_line(', '.join(pinned)) or 'nothing'}")

    def _chat(self) -> str:
        if not self._settings["chat"]:
            raise UsageError("This chat has no task yet.")
        return str(self._settings["chat"])

    def _state(self) -> Json:
        return dict(
            self._reconnect().call("chat/open", {"chat": self._chat(), "limit": 1})["state"]
        )

    def _obey(self, name: str, argument: str) -> None:
        match name:
            case "/new":
                self._settings["chat"] = None
                say("The next message starts a new chat.")
            case "/chats" if argument:
                self._open(argument)
            case "/chats":
                chats.print_chats(self._reconnect().call("chat/list", {"limit": 15}))
            case "/model":
                self._choices.change_model(argument)
            case "/effort" | "/access":
                self._choices.change(name[1:], argument)
            case "/profile":
                self._choices.change_profile(argument)
            case "/plan" if argument:
                prompt = f"{_PLAN_FIRST}\n{argument}"
                self._send(f"/plan {argument}", prompt=prompt, access="read-only")
            case "/plan":
                show("\n".join(f"{m} {text}" for m, text, _ in wording.plan(self._state()["plan"])))
            case "/approve" | "/resume":
                self._go_on(name, argument)
            case "/queue":
                self._queue(argument)
            case "/watch" | "/take":
                self._join(takes_control=name == "/take")
            case "/compact" | "/summary" | "/reset-memory":
                show(use_memory(self._reconnect(), self._chat(), name[1:])[1])
            case "/memory":
                facts.review()
            case "/image":
                self._images.append(read_image(os.path.expanduser(argument.strip("'\""))))
                say(f"The next message has {count(len(self._images), 'image')}.")
            case "/pin":
                self._pin(argument.strip("'\""))
            case "/diff" | "/undo" | "/redo":
                command = {"/diff": diff, "/undo": undo, "/redo": redo}[name]
                command.main(["--chat", self._chat(), *_words(argument)])
            case "/jobs" | "/worktrees":
                (jobs if name == "/jobs" else worktrees).main(argument.split())
            case "/help":
                for entry, meaning in (self._commands() | KEYS).items():
                    say(meaning, label=f"{entry:13} ")
            case "/quit" | "/exit":
                self._leaving = True
            case _:
                raise UsageError(
                    f"There is no command {name}. /help lists them, and `handrail extensions` "
                    "the prompt files that cannot be used."
                )

    def _open(self, chat: str) -> None:
        snapshot = self._reconnect().call("chat/open", {"chat": chat, "limit": _RECALLED_ITEMS})
        self._settings["chat"] = chat
        if snapshot["more"]:
            say(f"For the earlier part: handrail chats show {chat}")
        chats.print_chat(snapshot)
        if snapshot["running"]:
            say("A task is running here. /watch follows it, and /take controls it.")
        elif results := [item for item in snapshot["items"] if item["type"] == "result"]:
            mention_chat_commands(snapshot["state"], results[-1])


def _words(argument: str) -> list[str]:
    try:
        return shlex.split(argument)
    except ValueError as error:
        raise UsageError(f"{error}. Put a name with spaces in quotes.") from None
