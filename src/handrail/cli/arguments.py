"""The argument parser, and the options that several commands share."""

from __future__ import annotations

import argparse
import os

from handrail.protocol.errors import UsageError
from handrail.rpc.agents import means_local_agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# Spelled out because importing the protocol's types would double the start-up time.
ACCESS_MODES = {
    "read-only": "change nothing",
    "ask": "ask before edits and commands",
    "auto": "edit and run checks in a sandbox, ask for the rest",
    "full": "never ask",
}
DEFAULT_ACCESS = "ask"
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

COMMANDS = {
    "run": "Carry out one task in the current folder",
    "demo": "Watch Handrail fix a failing test in a throwaway project",
    "setup": "Choose a provider and a model, and store the key",
    "doctor": "Check the installation and the configuration",
    "models": "List the models that you can use",
    "login": "Sign in to a team server",
    "logout": "Sign out of the team server, and revoke the key",
    "account": "Show your team account, or select the organization and the agent",
    "workflow": "Set up a workflow as the agent, or download its attachments",
    "usage": "Show tokens and cost in all workspaces, or set the spending caps",
    "chats": "List this workspace's chats, or show, export or delete one",
    "tasks": "List, watch, steer, pause or resume tasks",
    "inspect": "Look into what the agent knew, did and spent",
    "backup": "Create, verify or restore an encrypted backup",
    "diff": "Show what a task changed",
    "undo": "Take back a task's changes, a file or a hunk",
    "redo": "Take back an undo",
    "worktrees": "Review, merge or remove what tasks did with --worktree",
    "rules": "List or remove the rules for commands",
    "extensions": "List instructions, prompts, skills and hooks, or allow hooks",
    "trust": "Show, grant or revoke trust in this workspace",
    "jobs": "List, read or stop background jobs",
    "screenshot": "Save a screenshot that the browser took",
    "mcp": "List, add, import or sign in to MCP servers",
    "connector": "Set up, pair or unpair the browser connector",
    "server": "Run the team server",
    "engine": "Show or stop this workspace's engine",
    "vscode": "Install the VS Code extension",
    "editor": "Use the VS Code API of a running window",
    "acp": "Serve Zed, JetBrains or Neovim through the Agent Client Protocol",
    "connect": "Speak the engine's protocol on standard input and output",
}


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str = "", epilog: str | None = None) -> None:
        super().__init__(
            prog=f"handrail {command}".strip(),
            description=description or f"{COMMANDS[command]}.",
            epilog=epilog,
            allow_abbrev=False,
            # Without a width, argparse imports shutil and three compression libraries to find one.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=79),
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")

    def add_json(self, meaning: str = "print JSON") -> None:
        self.add_argument("--json", action="store_true", help=meaning)

    def add_model_options(self) -> None:
        self.add_argument("--model", metavar="PROVIDER:NAME", help="see `handrail models`")
        self.add_argument("--base-url", metavar="URL", help="the address of the provider's API")

    def add_access(self, default_text: str) -> None:
        modes = "; ".join(f"{mode}: {meaning}" for mode, meaning in ACCESS_MODES.items())
        self.add_argument(
            "--access",
            choices=ACCESS_MODES,
            help=f"{modes} (default: {default_text})",
        )

    def add_task_options(self) -> None:
        self.add_terms()
        self.add_key_options()
        self.add_argument(
            "--agent",
            metavar="NAME",
            help="a hosted agent, workflow[:NAME] or local (default: the selected one)",
        )
        self.add_argument(
            "--pin", action="append", metavar="PATH", help="send this file too; can be repeated"
        )
        self.add_argument(
            "--worktree", action="store_true", help="work in a git worktree, to be merged later"
        )
        chat = self.add_mutually_exclusive_group()
        chat.add_argument(
            "--continue", dest="continue_latest", action="store_true", help="use the latest chat"
        )
        chat.add_argument("--chat", metavar="ID", help="use this chat; see `handrail chats`")

    def add_key_options(self) -> None:
        key = self.add_mutually_exclusive_group()
        key.add_argument(
            "--key-env",
            metavar="VARIABLE",
            help="use the API key in this variable; it is not stored",
        )
        key.add_argument(
            "--ask-key", action="store_true", help="likewise, typed at a hidden prompt"
        )

    def add_terms(self, default_access: str = f"the profile's, else {DEFAULT_ACCESS}") -> None:
        self.add_argument("--profile", metavar="NAME", help="use [profiles.NAME] of config.toml")
        self.add_model_options()
        self.add_argument(
            "--effort", choices=EFFORTS, metavar="LEVEL", help=f"reasoning: {', '.join(EFFORTS)}"
        )
        self.add_access(default_access)
        self.add_argument(
            "--no-context",
            dest="ide_context",
            action="store_false",
            help="send no git state, repository instructions or ranked paths",
        )
        self.add_caps()

    def add_caps(self) -> None:
        self.add_argument(
            "--max-cost", type=_dollars, metavar="USD", help="pause a task at this cost"
        )
        self.add_argument(
            "--max-steps", type=positive, metavar="N", help="pause a task after N model requests"
        )


def task_settings(options: argparse.Namespace) -> dict[str, object]:
    """What `add_task_options` parsed, as parameters of `task/start`."""
    names = ("continue_latest", "chat", "worktree")
    pins = {"pinned": [*map(pinnable, options.pin or ())]}
    return given_terms(options) | {name: getattr(options, name) for name in names} | pins


def pinnable(typed: str) -> str:
    if not os.path.exists(path := os.path.abspath(os.path.expanduser(typed))):
        raise UsageError(f"There is no file {typed} to pin. Check the path.")
    return path


def agent_named(typed: str) -> str:
    """As `task/start` takes it."""
    return {"local": "", "workflow": "workflow:"}.get(typed, typed)


def given_terms(options: argparse.Namespace) -> dict[str, object]:
    names = "profile model base_url effort access ide_context max_cost max_steps"
    terms = {name: getattr(options, name) for name in names.split()} | {"key": _key(options)}
    return terms | {"agent": _agent(getattr(options, "agent", None), terms)}


def _agent(name: str | None, terms: dict[str, object]) -> str | None:
    names_model = means_local_agent(terms)
    if name == "local" or (names_model and not name):
        return ""
    if names_model:
        raise UsageError(
            "A hosted agent or a workflow has its own model. Leave out --agent, or the options "
            "for a model, a profile, an effort and a key."
        )
    return name and agent_named(name)


def _key(options: argparse.Namespace) -> str | None:
    if options.key_env is not None:
        key = os.environ.get(options.key_env, "").strip()
        if not key:  # the name is not repeated, since it may be the key itself
            raise UsageError("--key-env takes the name of a variable that is set and exported.")
        return key
    if not options.ask_key:
        return None
    if not os.isatty(0):
        raise UsageError("--ask-key needs a terminal. Without one, use --key-env VARIABLE.")
    from handrail.cli.questions import ask

    if key := ask("API key (not shown, not stored)", secret=True):
        return key
    raise UsageError("No key was typed. Leave out --ask-key to use the stored one.")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _dollars(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not an amount of dollars, such as 0.50")
    return float(text)
