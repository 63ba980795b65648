"""What requests and responses are made of. All that comes in is bounded, and fit to be stored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from email_validator import validate_email
from fastapi import Depends, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Select
from sqlalchemy.ext.asyncio import AsyncSession

T = TypeVar("T")

# Postgres cannot store NUL. Matching a pattern also refuses lone surrogates.
Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]  # add a max_length
Line = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f\x7f]*$", max_length=2000)]
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f]*$"
    ),
]
Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$", max_length=64)]


def normal_email(text: str) -> str:
    """One spelling for each address. Raises ValueError."""
    found = validate_email(
        text.strip(), check_deliverability=False, test_environment=True, allow_smtputf8=False
    )
    return str(found.ascii_email).lower()


Email = Annotated[
    Text, Field(max_length=254, json_schema_extra={"format": "email"}), AfterValidator(normal_email)
]


class Body(BaseModel):
    """A request."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class View(BaseModel):
    """A response. `model_validate` reads it from a row."""

    model_config = ConfigDict(
        from_attributes=True, json_schema_serialization_defaults_required=True
    )


class Page(View, Generic[T]):
    items: list[T]
    next: int | None  # the offset of the next page


@dataclass
class Window:
    offset: int
    limit: int

    async def of(self, db: AsyncSession, query: Select[Any], view: Callable[[Any], T]) -> Page[T]:
        """`query` selects one entity, in a total order."""
        rows = (await db.scalars(query.offset(self.offset).limit(self.limit + 1))).all()
        following = self.offset + self.limit if len(rows) > self.limit else None
        return Page(items=[view(row) for row in rows[: self.limit]], next=following)


async def _window(
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Window:
    return Window(offset, limit)


Paging = Annotated[Window, Depends(_window)]
