"""A session is one chat, with a connection of its own to its folder's engine."""

import os
import threading
from contextlib import suppress

from handrail.acp import commands
from handrail.acp.buffers import Buffers
from handrail.acp.choices import Choices
from handrail.acp.frames import NewSession, Server
from handrail.acp.peer import NOT_FOUND, AcpError, Json
from handrail.acp.screen import Screen
from handrail.acp.turns import Turns
from handrail.acp.work import how_to_go_on
from handrail.api import HandrailError, McpServer, Options, UsageError, Workspace
from handrail.api.events import Follower
from handrail.api.history import read_chat
from handrail.protocol.items import ResultItem
from handrail.protocol.messages import ModelInfo, ModelListing
from handrail.protocol.methods.account import Standing
from handrail.protocol.methods.base import Params
from handrail.protocol.methods.models import ChosenModel, ModelChoice, ResolvedTerms, ResolveTerms
from handrail.protocol.methods.oversight import ListTasks, TaskListing
from handrail.protocol.methods.tasks import HOSTED, WORKFLOW
from handrail.rpc.agents import means_local_agent

LISTING_SECONDS = 1.0  # providers that take longer to list their models are added afterwards


class Session:
    def __init__(
        self, screen: Screen, request: NewSession, defaults: Options, name: str, is_new: bool
    ) -> None:
        self.screen, self._is_listed = screen, threading.Event()
        folders = map(absolute, [request.cwd, *(request.additional_directories or ())])
        servers = {server.name: _server(server) for server in request.mcp_servers or ()}
        guard = Buffers(screen).objection if screen.client.offers("fs", "readTextFile") else None
        self.workspace = Workspace(*folders, name=name, guard=guard)
        try:
            options = defaults.copy() if is_new else defaults | self._latest_terms()
            hosted = self._hosted_agent(options)
            options |= self._with_profile(options)
            model = None if hosted else options.get("model")
            address, profile = options.get("base_url"), options.get("profile")
            choice = ModelChoice(model=model, base_url=address, profile=profile)
            options["model"] = (
                hosted or self.workspace.call("model/choose", choice, ChosenModel).model
            )
        except BaseException:
            self.workspace.close()
            raise
        self._choice = choice
        self.choices = Choices(options | Options(mcp_servers=servers))
        self.turns = Turns(self.workspace, screen, self.choices, has_chat=not is_new)

    def description(self, known: list[ModelInfo]) -> Json:
        """With the models that another session knows, it need not wait for its own listing."""
        self.choices.known = known
        threading.Thread(target=self._list_models, daemon=True).start()
        self._is_listed.wait(0 if known else LISTING_SECONDS)
        self._described = self.choices.known
        return {"modes": self.choices.modes(), "configOptions": self.choices.config_options()}

    def announce(self) -> None:
        """What the client can only be told once it knows the session."""
        with suppress(HandrailError):
            available = commands.available(self.workspace)
            self.screen.update("available_commands_update", availableCommands=available)
        self._is_listed.wait()
        if self.choices.known != self._described:
            self.screen.update("config_option_update", configOptions=self.choices.config_options())

    def load(self, replays: bool) -> None:
        screen, chat = self.screen, read_chat(self.workspace.link, self.screen.session)
        results = [item for item in chat.items if isinstance(item, ResultItem)]
        if not replays:
            costs = [result.cost_usd for result in results]
            screen.cost_usd = None if None in costs else sum(cost or 0 for cost in costs)
            screen.state = chat.state
            return
        for event in Follower().catch_up(chat):
            screen.replay(event)
        screen.running.clear()
        if chat.running:
            controller = chat.state.controller.name if chat.state.controller else "nobody"
            screen.notice(f"A task is at work in this chat, controlled by {controller}.")
        elif results and results[-1].status == "paused":
            screen.notice(how_to_go_on(results[-1]))

    def _hosted_agent(self, options: Options) -> str | None:
        """It shows as the session's model."""
        if model := options.get("model"):
            return model if model.startswith((HOSTED, WORKFLOW)) else None
        if means_local_agent(options):
            return None
        return self.workspace.call("account/standing", Params(), Standing).selection.model

    def _with_profile(self, options: Options) -> Options:
        """The session names its model and mode in every task, so they start as the profile's."""
        asked = ResolveTerms(
            given=ModelChoice(model=options.get("model")),
            profile=options.get("profile"),
            effort=options.get("effort"),
            access=options.get("access"),
        )
        terms = self.workspace.call("terms/resolve", asked, ResolvedTerms)
        return Options(model=terms.model, effort=terms.effort, access=terms.access)

    def _latest_terms(self) -> Options:
        """A chat keeps its model. It keeps no access that asks less than the default."""
        request = ListTasks(chat=self.screen.session, limit=1)
        try:
            tasks = self.workspace.call("task/list", request, TaskListing).tasks
        except UsageError as error:
            raise AcpError(NOT_FOUND, str(error)) from None
        if not tasks:
            return Options()
        terms = tasks[0].terms
        access = Options(access="read-only") if terms.access == "read-only" else Options()
        return access | Options(model=terms.model, base_url=terms.base_url, effort=terms.effort)

    def _list_models(self) -> None:
        try:
            with suppress(HandrailError):  # the chosen model is on offer all the same
                listing = self.workspace.call("model/list", self._choice, ModelListing)
                self.choices.known = listing.models
        finally:
            self._is_listed.set()


def absolute(folder: str) -> str:
    if not os.path.isabs(folder):
        raise UsageError(f"{folder!r} is not an absolute path. Give the folder's whole path.")
    return folder


def _server(server: Server) -> McpServer:
    if not (server.command if server.type == "stdio" else server.url):
        raise UsageError(f"The MCP server {server.name!r} has no command or address. Give one.")
    if server.type == "stdio":
        env = {pair.name: pair.value for pair in server.env}
        return McpServer(command=server.command, args=tuple(server.args), env=env)
    headers = {pair.name: pair.value for pair in server.headers}
    return McpServer(url=server.url, headers=headers, sse=server.type == "sse")
