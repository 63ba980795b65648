"""The shapes of the L2M webhook contract, where they are not the server's usual ones."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, Literal

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from handrail.protocol.errors import HandrailError
from handrail.server.errors import refusal_for
from handrail.server.shapes import Line
from handrail.server.workflows.values import Call

_BAD_KEY = (
    "The API key is missing, wrong or revoked. Create one on the portal's Account page, "
    "and send it as a bearer token."
)


class WebhookCall(Call):
    """Names the workflow by its id, or else by its webhook path."""

    model_config = ConfigDict(extra="ignore")

    workflow_id: Line | None = None
    webhook_path: Line | None = Field(
        None, validation_alias=AliasChoices("webhook_path", "webhookPath")
    )
    timeout_ms: Annotated[int, Field(gt=0, lt=2**53)] | None = Field(
        None, validation_alias=AliasChoices("executionTimeoutMs", "execution_timeout_ms")
    )


class WebhookResult(BaseModel):
    executionId: str
    workflowId: str
    status: Literal["success", "error", "canceled"]
    startedAt: str
    completedAt: str
    nodeResults: list[dict[str, Any]]
    output: Any = None
    error: str | None = None


class WebhookFailure(BaseModel):
    error: str


class ContractRoute(APIRoute):
    """L2M's clients read `error` as text, and know a bad body as 400."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def by_the_contract(request: Request) -> Response:
            try:
                return await handle(request)
            except (HandrailError, HTTPException, RequestValidationError) as error:
                refusal = refusal_for(error)
            status = 400 if refusal.status == 422 else refusal.status
            message = _BAD_KEY if status == 401 else str(refusal)
            failure = WebhookFailure(error=message.encode(errors="replace").decode())
            return JSONResponse(failure.model_dump(), status, refusal.headers)

        return by_the_contract
