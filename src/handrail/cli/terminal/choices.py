"""The model, effort, access and profile that the chat's next task gets."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from handrail.cli.arguments import ACCESS_MODES, DEFAULT_ACCESS, EFFORTS
from handrail.cli.chats import latest_chat
from handrail.cli.listing import print_rows
from handrail.cli.task_listing import find_task
from handrail.cli.text import one_line, say
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.account import Standing
from handrail.protocol.methods.tasks import HOSTED, WORKFLOW
from handrail.rpc.client import Client

if TYPE_CHECKING:
    from handrail.rpc.client import Json

_OF_A_PROFILE = ("model", "base_url", "effort", "access", "max_cost", "max_steps", "key")
_ALLOWED = {"effort": EFFORTS, "access": tuple(ACCESS_MODES)}


class Choices:
    def __init__(self, settings: Json, connect: Callable[[], Client]) -> None:
        self._settings, self._connect = settings, connect
        self._profile = self._find_profile(settings["profile"])
        self._model = self._hosted() or self._choose(self._value("model"), settings["base_url"])

    def __str__(self) -> str:
        profile = f"profile: {self._profile['name']} · " if self._profile else ""
        return one_line(
            f"{profile}{self._model} · access: {self._value('access') or DEFAULT_ACCESS}"
        )

    def change(self, setting: str, value: str) -> None:
        if value and value not in _ALLOWED[setting]:
            raise UsageError(f"The {setting} is one of: {', '.join(_ALLOWED[setting])}.")
        self._settings[setting] = value or self._settings[setting]
        default = DEFAULT_ACCESS if setting == "access" else "the default"
        say(f"{setting.capitalize()}: {self._value(setting) or default}")

    def change_model(self, wanted: str) -> None:
        if wanted:
            # One provider's address and key must not be used with another.
            is_alike = wanted.partition(":")[0] == self._model.partition(":")[0]
            kept = {
                name: self._settings[name] if is_alike else None for name in ("base_url", "key")
            }
            self._model = self._choose(wanted, kept["base_url"])
            self._settings.update(kept, model=wanted, agent="")
        say(f"Model: {self._model}")

    def change_profile(self, name: str) -> None:
        if not name:
            self._list_profiles()
            return
        profile = self._find_profile(None if name == "-" else name)
        self._model, self._profile = self._choose(profile.get("model"), None), profile
        self._settings.update(dict.fromkeys(_OF_A_PROFILE), profile=profile.get("name"), agent="")
        say(f"Now {self}")

    def end_full_access(self) -> None:
        if self._settings["access"] == "full":
            self._settings["access"] = DEFAULT_ACCESS
            say(f"Full access covered that task; it is {DEFAULT_ACCESS} now. Again: /access full")

    def _hosted(self) -> str | None:
        """The hosted agent or workflow that would answer. Then no model has to be set up."""
        client, chat, name = self._connect(), self._settings["chat"], self._settings["agent"]
        if name is None and (chat or self._settings["continue_latest"]):
            model = find_task(client, chat or latest_chat(client))["terms"]["model"]
            return str(model) if model.startswith((HOSTED, WORKFLOW)) else None
        if name is None:
            return msgspec.convert(client.call("account/standing"), Standing).selection.model
        if name.startswith(WORKFLOW):
            return str(name.removesuffix(":"))
        return HOSTED + name if name else None

    def _value(self, setting: str) -> str | None:
        return self._settings[setting] or self._profile.get(setting) or None

    def _profiles(self) -> dict[str, Json]:
        return {each["name"]: each for each in self._connect().call("profile/list")["profiles"]}

    def _find_profile(self, name: str | None) -> Json:
        if name is None:
            return {}
        if name not in (profiles := self._profiles()):
            known = f"Use one of: {', '.join(profiles)}." if profiles else "config.toml has none."
            raise UsageError(f"There is no profile {name}. {known}")
        return profiles[name]

    def _list_profiles(self) -> None:
        rows = [
            (
                "*" * (name == self._settings["profile"]),
                name,
                ", ".join(f"{k} {v}" for k, v in each.items() if k != "name" and v is not None),
            )
            for name, each in self._profiles().items()
        ]
        print_rows(rows) if rows else say("There is none. Add [profiles.NAME] to config.toml.")

    def _choose(self, model: str | None, base_url: str | None) -> str:
        choice = {"model": model, "base_url": base_url}
        return str(self._connect().call("model/choose", choice)["model"])
