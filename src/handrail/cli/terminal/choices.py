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
        self._check_profile(settings["profile"])
        given = {name: settings[name] for name in ("model", "base_url")}
        profile = settings["profile"]
        self._model = self._hosted() or self._choose(self._resolve(given, settings), profile)
        self._given, self._key = given | {"model": self._model}, settings["key"]

    def __str__(self) -> str:
        profile = f"profile: {name} · " if (name := self._settings["profile"]) else ""
        return one_line(f"{profile}{self._model} · access: {self._value('access')}")

    def change(self, setting: str, value: str) -> None:
        if value and value not in _ALLOWED[setting]:
            raise UsageError(f"The {setting} is one of: {', '.join(_ALLOWED[setting])}.")
        self._settings[setting] = value or self._settings[setting]
        say(f"{setting.capitalize()}: {self._value(setting) or 'the default'}")

    def change_model(self, wanted: str) -> None:
        if wanted:
            terms = self._resolve(self._given, {"model": wanted})
            self._model = self._choose(terms, self._settings["profile"])
            key = self._key if terms["keeps_provider"] else None
            self._settings.update(model=wanted, base_url=terms["base_url"], key=key, agent="")
        say(f"Model: {self._model}")

    def change_profile(self, name: str) -> None:
        if not name:
            self._list_profiles()
            return
        self._check_profile(profile := None if name == "-" else name)
        self._model = self._choose(self._resolve({}, {"profile": profile}), profile)
        self._given, self._key = {"model": self._model}, None
        self._settings.update(dict.fromkeys(_OF_A_PROFILE), profile=profile, agent="")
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
        value: str | None = self._resolve({}, self._settings)[setting]
        return value

    def _resolve(self, given: Json, chosen: Json) -> Json:
        asked = {name: chosen.get(name) for name in ("profile", "model", "effort", "access")}
        return self._connect().call("terms/resolve", asked | {"given": given})

    def _profiles(self) -> dict[str, Json]:
        return {each["name"]: each for each in self._connect().call("profile/list")["profiles"]}

    def _check_profile(self, name: str | None) -> None:
        if name is not None and name not in (profiles := self._profiles()):
            known = f"Use one of: {', '.join(profiles)}." if profiles else "config.toml has none."
            raise UsageError(f"There is no profile {name}. {known}")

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

    def _choose(self, terms: Json, profile: str | None) -> str:
        choice = {"model": terms["model"], "base_url": terms["base_url"], "profile": profile}
        return str(self._connect().call("model/choose", choice)["model"])
