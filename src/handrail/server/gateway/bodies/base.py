"""What the shapes of all requests share."""

from abc import abstractmethod
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Raw, Struct
from msgspec.json import Decoder

from handrail.models.wires.base import Request

T = TypeVar("T")

ANY = Raw()  # the default of a member that is passed on unread
Tokens = Annotated[int, Meta(gt=0, lt=2**31)]
# The provider would fetch an address, and no size of the request would bound what it reads there.
DataUrl = Annotated[str, Meta(pattern=r"\Adata:image/")]


def parts_in(content: Raw, parts: Decoder[list[T] | None]) -> list[T]:
    """Of what is a text or a list of parts. Texts are most of a request, so they stay encoded."""
    return [] if bytes(memoryview(content)[:1]) in (b"", b'"') else parts.decode(content) or []


class Shape(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class CacheMark(Shape):
    type: Literal["ephemeral"]  # without a `ttl`: a longer one has a price that no list gives


class Body(Shape, kw_only=True):
    model: str = ""
    stream: bool | None = None

    @property
    @abstractmethod
    def limit(self) -> int | None:
        """Of the output, as the client set it."""

    @abstractmethod
    def vetted_images(self) -> int:
        """Counts them, and so checks the parts that were left encoded. Raises ValueError."""

    @property
    def thinking_budget(self) -> int:
        return 0

    @abstractmethod
    def finish(self, limit: int | None, codec: Request) -> None:
        """Set the output limit, and whatever else the gateway decides."""
