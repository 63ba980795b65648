from typing import Annotated, Protocol

from msgspec import Meta

from handrail.protocol.effects import UseChat
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool


class Recall(Arguments, frozen=True):
    id: Annotated[str, Meta(max_length=18)] | int | None = None
    start: Annotated[int, Meta(ge=0)] = 0
    query: str | None = None


class Evidence(Protocol):
    def evidence(self, number: int, start: int) -> str: ...

    def find_evidence(self, query: str) -> list[str]: ...


def recall(arguments: Recall, desk: Evidence) -> Outcome:
    number = str(arguments.id or "").removeprefix("e")
    if not number:
        return Outcome("\n".join(desk.find_evidence(arguments.query or "")) or "None.")
    if not number.isdecimal():
        raise HandrailError("An id looks like e12.")
    return Outcome(desk.evidence(int(number), arguments.start))


def prepare(arguments: Recall, bench: Bench) -> Plan:
    async def execute(permit: Permit) -> Outcome:
        return recall(arguments, permit.desk)

    return Plan(UseChat(), execute)


TOOL = Tool(
    "evidence",
    "read",
    "Get an earlier result as it was, by id (e12), or find earlier steps by a query.",
    Recall,
    lambda arguments: f"Recall {arguments.id or arguments.query or 'earlier steps'}",
    prepare,
)
