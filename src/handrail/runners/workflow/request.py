"""One execution of a workflow, under one deadline. It is never repeated unasked."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

import msgspec

from handrail.models.curl import Transfer
from handrail.models.events import Events
from handrail.models.failures import Failure
from handrail.protocol.errors import HandrailError
from handrail.protocol.settings import WorkflowSettings
from handrail.runners.workflow.loose import Fields, as_fields, records, text_of
from handrail.runners.workflow.target import SET_UP, Workflow
from handrail.team.client import SIGN_IN

_PATH = "/api/webhooks/execute"
_LONGEST_CAUSE = 1000
_BYTES_AT_A_TIME = 2**16

Listener = Callable[[list[tuple[str, Fields]]], None]  # gets the events that came together


class _NamedEvents(Events):
    def __init__(self) -> None:
        super().__init__(one_to_a_line=False)
        self.name = self._next_name = ""

    def _take(self, line: bytes) -> bytes | None:
        if line.startswith(b"event:"):
            self._next_name = line[6:].strip().decode(errors="replace")
        elif not line:
            self.name, self._next_name = self._next_name, ""
        return super()._take(line)


class Execution:
    def __init__(
        self, workflow: Workflow, settings: WorkflowSettings, mask: Callable[[str], str]
    ) -> None:
        self.warning = ""
        self._workflow, self._settings, self._mask = workflow, settings, mask
        self._server = f"The workflow server at {workflow.endpoint.url}"
        self._result: Fields | None = None
        self._error = ""

    async def run(self, message: Fields, listener: Listener) -> object:
        """Gives the workflow's output."""
        workflow, seconds = self._workflow, self._settings.timeout
        body = {**workflow.selector, **message, "executionTimeoutMs": max(int(seconds * 1000), 1)}
        path = _PATH + "/stream" * self._settings.streaming
        # On a kept connection that has just closed, nobody could tell whether the run began.
        headers = {**workflow.endpoint.headers, "Connection": "close"}
        endpoint = replace(
            workflow.endpoint, headers=headers, title=self._server, timeout=2 * seconds
        )
        try:
            async with asyncio.timeout(seconds):
                with closing(Transfer(endpoint, "POST", path, msgspec.json.encode(body))) as reply:
                    await self._read(reply, listener)
        except TimeoutError:
            raise HandrailError(
                f"The workflow {workflow.name} did not finish within {seconds:g} s. Allow it more "
                "time with `handrail workflow set --timeout SECONDS`, or look for the slow node "
                "in its run history."
            ) from None
        except Failure as failure:
            advice = "Check the address" if failure.is_unbilled else "Look at its run history"
            advice = "" if failure.kind == "fatal" else f" {advice}, then try again."
            raise HandrailError(failure.sentence(endpoint) + advice) from None
        return self._output(reply.status)

    async def _read(self, reply: Transfer, listener: Listener) -> None:
        """To the very end, since `error` follows `result`."""
        events = _NamedEvents()

        def take(found: Iterable[bytes]) -> None:
            named = [
                (events.name, as_fields(data.decode("utf-8-sig", "replace"))) for data in found
            ]
            for name, fields in named:
                if name == "error":
                    self._error = text_of(fields or {}, "message", "error")
                # A plain reply has no name, and is the result.
                elif fields is not None and (name == "result" or not (name or self._result)):
                    self._result = fields
            listener([(name, fields) for name, fields in named if fields])

        while chunk := await reply.read():
            # A compressed reply comes all at once, past the size limit, the deadline and a stop.
            for start in range(0, len(chunk), _BYTES_AT_A_TIME):
                take(events.feed(chunk[start : start + _BYTES_AT_A_TIME]))
                await asyncio.sleep(0)
        take(events.rest())

    def _output(self, status: int) -> object:
        result, name = self._result or {}, self._workflow.name
        ending, cause = text_of(result, "status"), self._cause(result)
        if not 200 <= status < 300 and "nodeResults" not in result:
            raise HandrailError(self._refusal(status, cause))
        if ending == "waiting_approval":
            raise HandrailError(
                f"The workflow {name} waits for an approval on its server, and cannot answer "
                "until then. Remove that step, or read the outcome in its run history."
            )
        if ending == "canceled":
            raise HandrailError(f"The run of {name} was cancelled on its server. Try again.")
        if ending == "partial" and result.get("output") is not None:
            self.warning = f"A part of the workflow failed. {cause}".strip()
        elif ending in ("error", "partial") or self._error or status >= 300:
            failed = (n for n in records(result.get("nodeResults")) if n.get("status") == "error")
            node = self._mask(text_of(next(failed, {}), "nodeId"))[:100]
            raise HandrailError(
                f"The workflow {name} failed{f' at the node {node}' * bool(node)}: "
                f"{cause or 'it gave no reason.'} Its run history has the details."
            )
        elif self._result is None:
            raise HandrailError(
                f"{self._server} ended its reply without a result. Check the address, and look "
                "at the workflow's run history."
            )
        return result.get("output") if ending and "nodeResults" in result else result

    def _cause(self, result: Fields) -> str:
        nested = result.get("error")
        cause = text_of(nested, "message") if isinstance(nested, dict) else text_of(result, "error")
        cause = " ".join(self._mask(cause or self._error).split())[:_LONGEST_CAUSE]
        return cause and cause.rstrip(".") + "."

    def _refusal(self, status: int, cause: str) -> str:
        workflow, server = self._workflow, self._server
        if status < 400:
            return f"{server} redirects elsewhere, and your key goes to one address only. Check it."
        if status == 401:
            lack = "does not accept your key" if workflow.endpoint.key else "needs a key"
            store = "Make an API key there, and store it with `handrail workflow set --key-stdin`."
            return f"{server} {lack}. {SIGN_IN if workflow.uses_sign_in else store}"
        if status == 403:
            advice = "Use the key of someone who may: on L2M, that takes the builder role."
            return " ".join(filter(None, [f"{server} does not let you run this.", cause, advice]))
        if status == 404:
            ((field, value),) = workflow.selector.items()
            lack = f"{server} has no workflow with the {field.replace('_', ' ')} {value}."
            if workflow.listed_id:
                return f"{lack} It may have been deleted. Select another, in a new chat."
            return f"{lack} Copy the id from the workflow's editor, and set it with {SET_UP}."
        advice = {413: "Send less.", 429: "Try again later."}.get(status, "")
        if status >= 500:
            advice = "Try again later."
        words = cause or "Check that it is a workflow server."
        return f"{server} refused the message ({status}). {words} {advice}".rstrip()
