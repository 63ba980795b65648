from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, StringConstraints
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from handrail.library.shelves import MAX_FILE_BYTES
from handrail.library.skills import parse_skill
from handrail.protocol.errors import HandrailError
from handrail.server.abilities.lookups import OF_AN_AGENT, check_name, check_room, part_of
from handrail.server.abilities.tables import StoredSkill
from handrail.server.access import Admin, Member
from handrail.server.audit import audit
from handrail.server.errors import Refusal
from handrail.server.hosted.finding import agent_of
from handrail.server.services import Db
from handrail.server.shapes import Body, Id, Name, Page, Paging, Text, View

MAX_SKILLS = 100
router = APIRouter(prefix=f"{OF_AN_AGENT}/skills", tags=["skills"])
_Content = Annotated[Text, StringConstraints(max_length=MAX_FILE_BYTES)]


class SkillRequest(Body):
    text: _Content  # a whole SKILL.md
    files: Annotated[dict[Name, _Content], Field(max_length=50)] | None = None  # None keeps them


class SkillView(View):
    id: str
    name: str
    description: str
    updated: datetime


class SkillContent(SkillView):
    text: str
    files: dict[str, str]


@router.get("")
async def list_skills(actor: Member, agent: Id, db: Db, paging: Paging) -> Page[SkillView]:
    await agent_of(db, actor.org_id, agent)
    query = select(StoredSkill).filter_by(agent_id=agent).order_by(StoredSkill.name)
    return await paging.of(db, query, SkillView.model_validate)


@router.get("/{skill}")
async def get_skill(actor: Member, agent: Id, skill: Id, db: Db) -> SkillContent:
    found = await agent_of(db, actor.org_id, agent)
    return SkillContent.model_validate(await part_of(db, found, StoredSkill, skill, "skill"))


@router.post("", status_code=201)
async def add_skill(actor: Admin, agent: Id, body: SkillRequest, db: Db) -> SkillView:
    found = await agent_of(db, actor.org_id, agent)
    await check_room(db, agent, StoredSkill, MAX_SKILLS)
    saved = await _save(db, StoredSkill(agent_id=agent, files={}), body)
    audit(db, actor, "skill.added", f"{found.name}: {saved.name}")
    return saved


@router.put("/{skill}")
async def edit_skill(actor: Admin, agent: Id, skill: Id, body: SkillRequest, db: Db) -> SkillView:
    found = await agent_of(db, actor.org_id, agent)
    saved = await _save(db, await part_of(db, found, StoredSkill, skill, "skill"), body)
    audit(db, actor, "skill.changed", f"{found.name}: {saved.name}")
    return saved


@router.delete("/{skill}", status_code=204)
async def delete_skill(actor: Admin, agent: Id, skill: Id, db: Db) -> None:
    found = await agent_of(db, actor.org_id, agent)
    await db.delete(row := await part_of(db, found, StoredSkill, skill, "skill"))
    audit(db, actor, "skill.deleted", f"{found.name}: {row.name}")


async def _save(db: AsyncSession, row: StoredSkill, body: SkillRequest) -> SkillView:
    text = _as_typed(body.text)
    try:
        skill = parse_skill(text)
    except HandrailError as error:
        raise Refusal(422, f"That is no SKILL.md. {error}", "invalid") from None
    await check_name(db, row.agent_id, StoredSkill, skill.name, row.id)
    row.name, row.description, row.text = skill.name, skill.description, text
    row.is_for_model = skill.is_for_model
    if body.files is not None:
        row.files = {name: _as_typed(content) for name, content in body.files.items()}
    db.add(row)
    await db.flush()
    return SkillView.model_validate(row)


def _as_typed(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
