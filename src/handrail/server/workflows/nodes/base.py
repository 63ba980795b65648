"""What every kind of node has. Its settings are its fields."""

from abc import abstractmethod
from typing import Annotated, Any

from pydantic import Field, StringConstraints
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.server.services import Services
from handrail.server.shapes import Body, Line, Text
from handrail.server.workflows.step import Step

NodeId = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=40)]
Template = Annotated[Text, Field(max_length=50_000)]
_Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]


class Position(Body):
    x: _Coordinate
    y: _Coordinate


class Node(Body):
    id: NodeId
    name: Annotated[Line, Field(max_length=100)] = ""
    position: Position = Position(x=0, y=0)

    @property
    def has_effect(self) -> bool:
        """If so, it is never run again after a crash that hid its outcome."""
        return False

    def templates(self) -> dict[str, str]:
        """By the name of the setting. They are checked on saving."""
        return {}

    def queries(self) -> dict[str, str]:
        """Likewise, for JMESPath."""
        return {}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        """Raises HandrailError for settings that cannot work."""

    async def abandon(self, services: Services, run_id: str) -> None:
        """Stops what it began and would go on by itself. The run has ended without its outcome."""

    @abstractmethod
    async def run(self, step: Step) -> Any:
        """Gives JSON. A HandrailError fails the node, and with it the run."""
