"""Adds, changes and removes servers in the user's settings."""

import re
import shlex
import sys
from collections.abc import Mapping, MutableMapping
from typing import Any

import msgspec
from msgspec.structs import replace

from handrail.host.credentials import Credentials
from handrail.host.settings import load_settings, save_settings
from handrail.mcp.configuration import check_shape, login_command
from handrail.mcp.secrets import credential_name, stored_names, without_secrets
from handrail.protocol.errors import UsageError
from handrail.protocol.settings import McpServer

Document = MutableMapping[str, Any]
NAME_CHARACTERS = r"\w.-"  # none that has a meaning in a rule


def entry_from(line: str, env: dict[str, str], headers: dict[str, str]) -> McpServer:
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if sys.platform == "win32" else words.escape  # there it is part of a path
    try:
        first, *rest = words
    except ValueError:
        raise UsageError("Give a command or an address, and close every quote in it.") from None
    server = McpServer(args=tuple(rest), env=env, headers=headers)
    return replace(server, url=first) if "://" in first else replace(server, command=first)


class ServerBook:
    """Its methods may open the key store, so call them in a thread."""

    def __init__(self, config_file: str, credentials: Credentials) -> None:
        self._file, self._credentials = config_file, credentials

    def get(self, name: str) -> McpServer:
        servers = load_settings(self._file).mcp
        if name not in servers:
            raise UsageError(f"There is no MCP server {name}. `handrail mcp` lists them.")
        return servers[name]

    def add(self, name: str, server: McpServer, secrets: Mapping[str, str]) -> str:
        if not re.fullmatch(f"[{NAME_CHARACTERS}]{{1,64}}", name):
            raise UsageError("A server's name has up to 64 letters, digits, dots, - and _.")
        if name in load_settings(self._file).mcp:
            raise UsageError(f"There is a server {name} already. Remove it, or use another name.")
        check_shape(server)
        server, found = without_secrets(server)
        secrets = {**secrets, **found}
        lines = [f"Added {name}.", self._store(name, secrets)]

        def change(settings: Document) -> None:
            table = msgspec.json.decode(msgspec.json.encode(server))
            if "mcp" in settings:
                settings["mcp"][name] = table
            else:
                settings["mcp"] = {name: table}

        save_settings(self._file, change)
        if missing := [secret for secret in stored_names(server) if secret not in secrets]:
            lines.append(f"To give it {', '.join(missing)}, run: {login_command(name)}")
        return " ".join(filter(None, lines))

    def remove(self, name: str) -> None:
        """With its rules, which another server of this name must not inherit."""
        self.forget_secrets(name)

        def change(settings: Document) -> None:
            del settings["mcp"][name]
            allowed = settings.get("tools", {}).get("allow", [])
            for rule in [rule for rule in allowed if rule.startswith(f"mcp {name}/")]:
                allowed.remove(rule)

        save_settings(self._file, change)

    def switch(self, name: str, enabled: bool) -> None:
        self.get(name)
        save_settings(self._file, lambda settings: settings["mcp"][name].update(enabled=enabled))

    def save_secrets(self, name: str, values: Mapping[str, str]) -> str:
        if unknown := set(values) - set(stored_names(self.get(name))):
            raise UsageError(f"The server {name} has no ${{secret:{min(unknown)}}} in its entry.")
        return self._store(name, values)

    def forget_secrets(self, name: str) -> None:
        for secret in stored_names(self.get(name)):
            self._credentials.delete(credential_name(name, secret))

    def _store(self, name: str, values: Mapping[str, str]) -> str:
        places = [self._credentials.put(credential_name(name, k), v) for k, v in values.items()]
        return f"Kept {', '.join(values)} in {places[0]}." if places else ""
