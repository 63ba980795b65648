"""Answers other extensions with Handrail's models, under the routing rules and spending caps."""

import time
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from handrail.agent.limits import Limits, Paused
from handrail.engine.choosing import resolved
from handrail.engine.lm.masking import masked_message, masked_tool
from handrail.engine.lm.messages import from_editor, size_of
from handrail.engine.routes import open_route
from handrail.engine.scopes import scope_for
from handrail.engine.terms import filled_in
from handrail.engine.workspace import Workspace
from handrail.models import registry
from handrail.models.allowance import UNKNOWN_WINDOW
from handrail.models.charges import Grant, Quote
from handrail.models.port import Caller, ModelError
from handrail.protocol.errors import UsageError
from handrail.protocol.messages import Image, ModelInfo, Text, ToolCall, Usage
from handrail.protocol.methods.composer import Choices
from handrail.protocol.methods.lm import AskOwnModel, LmEnding, LmFailure, OwnModel, OwnModels
from handrail.protocol.methods.models import ModelChoice, ResolveTerms
from handrail.protocol.methods.tasks import StartTask
from handrail.records.budget import Budget
from handrail.records.caps import SETTING_NAMES

Send = Callable[[Text | Image | ToolCall], None]
_MUST_CALL = "Answer by calling one of the tools."
_USUAL_OUTPUT = 4000


async def own_models(
    workspace: Workspace, env: Mapping[str, str], asked: ModelChoice, chosen: Choices
) -> OwnModels:
    caller = _lender(workspace, env)
    listing = await registry.list_models(asked.model, asked.base_url, caller)
    terms = ResolveTerms(given=asked, is_default=True, profile=chosen.profile, model=chosen.model)
    usual = registry.named_model(resolved(terms, workspace, env).model, caller)
    in_use = next((info for info in listing.models if info.id == usual), ModelInfo(""))
    return OwnModels([_own(None, in_use), *(_own(info.id, info) for info in listing.models)])


async def lend(
    workspace: Workspace, env: Mapping[str, str], ask: AskOwnModel, send: Send
) -> LmEnding:
    caller, choice = _lender(workspace, env), ask.choice
    request = StartTask(
        command_id=ask.request,
        folders=ask.folders,
        model=choice.model,
        base_url=choice.base_url,
        profile=ask.profile,
    )
    request = filled_in(request, caller, None)
    caller = replace(caller, key=request.key)
    redactor = scope_for(workspace, ask.folders, caller, None).redactor
    seat = (await open_route(workspace, request, caller)).seat
    await seat.model.ready()
    if (size := size_of(ask.messages, ask.tools)) > seat.window:
        raise UsageError(
            f"The request has about {size:,} tokens, and {seat.name} takes {seat.window:,}. "
            "Send less."
        )
    system, messages = from_editor([masked_message(m, redactor) for m in ask.messages])
    system = f"{system}\n\n{_MUST_CALL}".lstrip() if ask.must_call else system
    tools = [masked_tool(tool, redactor) for tool in ask.tools]
    conversation = seat.model.converse(system, tools, None, ask.asker)
    for message in messages:
        conversation.add(message)

    # An extension's day counts as one task, so that one which loops meets a cap early.
    task = f"{ask.asker} {time.strftime('%Y-%m-%d')}"
    budget = Budget(workspace.ledger, lambda: task, None, lambda: caller.settings.spending)
    limits = Limits(None, budget.try_reserve)
    try:
        reply = await conversation.reply(
            _Passer(limits, send), seat.room_after(size), outlasts_outages=False
        )
    except Paused as pause:
        return LmEnding(LmFailure("Blocked", _cap_reached(ask.asker, limits, str(pause))))
    finally:
        budget.free_use.catch_up()
    if reply.stop == "refusal":
        raise ModelError("The provider refused to answer. Reword the request.")
    if reply.stop == "length":  # the API has no other way to say that a reply is not whole
        raise ModelError(f"The reply was cut off at the output limit of {seat.name}. Ask for less.")
    if problem := next((call.problem for call in reply.message.calls if call.problem), None):
        raise ModelError(f"{seat.name} made a tool call that cannot be used. {problem}")
    for call in reply.message.calls:
        send(ToolCall(call.id, call.name, call.arguments))
    for image in reply.images:
        send(image)
    return LmEnding()


def _lender(workspace: Workspace, env: Mapping[str, str]) -> Caller:
    """The user let Handrail use VS Code's models and their chat pages, and nobody else."""
    return replace(workspace.caller(env), sources={})


def _own(model: str | None, info: ModelInfo) -> OwnModel:
    window = info.context_window or UNKNOWN_WINDOW
    output = min(info.max_output_tokens or _USUAL_OUTPUT, window // 4)
    return OwnModel(model, window - output, output)


def _cap_reached(asker: str, limits: Limits, reason: str) -> str:
    shortfall = limits.shortfall
    if not (shortfall and shortfall.cap):
        return reason
    option = f"--{SETTING_NAMES[shortfall.cap].replace('_', '-')} {shortfall.raise_to:.10g}"
    whose = {"day": "Today's cap", "month": "This month's cap"}.get(
        shortfall.cap, f"The cap of one task, which is also what {asker} may use in a day,"
    )
    return f"{whose} is reached in Handrail. Raise it with `handrail usage {option}`."


class _Passer:
    """Text that was passed on cannot be taken back, so a reply that breaks off is not retried."""

    def __init__(self, limits: Limits, send: Send) -> None:
        self._limits, self._send, self._has_sent = limits, send, False

    def text(self, delta: str) -> None:
        self._has_sent = True
        self._send(Text(delta))

    async def reserve(self, quote: Quote) -> Grant:
        return await self._limits.reserve(quote, self.notice)

    def retrying(self, notice: str) -> None:
        if self._has_sent:
            raise ModelError("The model's reply broke off. Send the request again.")

    def waiting(self, notice: str) -> None:
        self.retrying(notice)

    def reasoning(self, delta: str) -> None: ...

    def spent(self, usage: Usage, cost_usd: float | None, is_estimate: bool = False) -> None: ...

    def recovered(self, notice: str) -> None: ...

    def notice(self, text: str) -> None: ...
