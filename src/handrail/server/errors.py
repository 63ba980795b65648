"""Every failure has one shape: {"error": {"code", "message"}}."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm.exc import StaleDataError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from handrail.protocol.errors import HandrailError

SERVER_FAILED = "The server failed. Its log has the cause: tell its operator."


class Cause(BaseModel):
    code: str
    message: str


class Failure(BaseModel):
    error: Cause


class Refusal(HandrailError):
    """The message names the cause and the next step. Give a `code` if a client acts on it."""

    def __init__(
        self, status: int, message: str, code: str = "", headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers
        self.reason = code or HTTPStatus(status).name.lower()

    def response(self) -> JSONResponse:
        message = str(self).encode(errors="replace").decode()
        failure = Failure(error=Cause(code=self.reason, message=message))
        return JSONResponse(failure.model_dump(), self.status, self.headers)


def not_found(what: str) -> Refusal:
    return Refusal(404, f"There is no such {what}. It may have been removed: check the list.")


def answer_failures(app: FastAPI) -> None:
    expected = (
        HandrailError,
        HTTPException,
        ClientDisconnect,
        RequestValidationError,
        IntegrityError,
        StaleDataError,
    )
    for kind in (*expected, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(_: Request, error: Exception) -> JSONResponse:
    return refusal_for(error).response()


def refusal_for(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HandrailError():
            return Refusal(400, str(error))
        case HTTPException():
            message = f"{error.detail.rstrip('.')}. The API is described at /openapi.json."
            return Refusal(error.status_code, message, headers=error.headers)
        case RequestValidationError():
            # Never the input itself, which may be a password.
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"][1:] or first["loc"]))[:100]
            cause = first["msg"].removeprefix("Value error, ").rstrip(".")[:300]
            return Refusal(422, f"{place}: {cause}.", "invalid")
        case ClientDisconnect():  # nobody reads this, and the log needs no trace of it
            return Refusal(400, "The request broke off. Send it again.")
        case IntegrityError() | StaleDataError():
            return Refusal(409, "That exists already, or has just changed. Reload and try again.")
        case DBAPIError(connection_invalidated=True) | PoolTimeoutError():
            return Refusal(503, "The database is busy or restarting. Try again in a moment.")
        case _:
            return Refusal(500, SERVER_FAILED)
