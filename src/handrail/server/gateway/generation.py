"""The gateway's one route."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Header, Path, Request
from starlette.responses import Response

from handrail.models.providers import TASK_BEGAN_HEADER
from handrail.server.access import Member
from handrail.server.gateway.bodies import read_request, wrong_path
from handrail.server.gateway.catalog import find_model, not_enabled
from handrail.server.gateway.facts import model_id
from handrail.server.gateway.relay import Relay
from handrail.server.plans.standing import require_plan
from handrail.server.services import Shared
from handrail.server.shapes import Id

PATH = "/api/orgs/{org}/gateway/{provider}/{path:path}"
LARGEST_REQUEST = 32_000_000  # as much as Anthropic takes

router = APIRouter(tags=["models"])


@router.post(
    PATH,
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {}, "application/x-ndjson": {}}}},
)
async def generate(
    actor: Member,
    provider: Id,
    path: Annotated[str, Path(max_length=400)],
    request: Request,
    services: Shared,
    began: Annotated[float | None, Header(alias=TASK_BEGAN_HEADER, allow_inf_nan=False)] = None,
) -> Response:
    """A streamed reply. The path, the request and the reply are those of the provider's API."""
    asked = read_request(f"/{path}", await request.body())
    wanted = model_id(provider, asked.body.model)
    if not (model := await find_model(services.db, actor.org_id, wanted, actor.user_id)):
        raise not_enabled(wanted)
    if services.options.plans and not model.has_plan:
        async with services.db.session() as db:
            await require_plan(services, db, actor.org_id, began)
    relay = Relay(services, model, asked)
    # The provider gets the codec's path and the server's headers, and nothing of the client's.
    if unquote(relay.codec.path.partition("?")[0]) != f"/{path}":
        raise wrong_path()
    return relay
