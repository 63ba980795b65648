from urllib.parse import quote

from fastapi import APIRouter, Response
from sqlalchemy import select

from handrail.server.abilities.tables import SentFile
from handrail.server.access import Member
from handrail.server.errors import not_found
from handrail.server.hosted.tables import Chat
from handrail.server.services import Db
from handrail.server.shapes import Id

_BYTES = "application/octet-stream"
router = APIRouter(prefix="/api/orgs/{org}/files", tags=["chats"])


@router.get("/{file}", response_class=Response, responses={200: {"content": {_BYTES: {}}}})
async def download_file(actor: Member, file: Id, db: Db) -> Response:
    """One that an agent sent to a chat of the caller's."""
    own = select(SentFile).filter_by(id=file).join(Chat)
    row = await db.scalar(own.where(Chat.org_id == actor.org_id, Chat.user_id == actor.user_id))
    if row is None:
        raise not_found("file")
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(row.name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    }
    return Response(row.content, headers=headers, media_type=_BYTES)
