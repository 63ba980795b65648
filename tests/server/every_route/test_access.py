"""Calls every operation of the OpenAPI document as each caller whom it must not serve."""

import re
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts
from support.api_calls import operations
from support.belongings import Belongings, stand_ins

from handrail.server.app import create_app

APP = create_app()
ALL = operations(APP.openapi())
LEAST_ROLE = {"member": "member", "admin": "admin", "recent-admin": "admin", "owner": "owner"}
ROLES = ["member", "admin", "owner"]
PERSONAL = {"key", "memory", "routine", "chat", "file", "link", "run"}
# Past every check of access, these stop at something that this server or moment lacks.
STOPPED_LATER = {
    "POST /api/me/verification": "sends no email",
    "POST /api/email/verify": "link has expired",
    "POST /api/invitations/accept": "link has expired",
    "POST /api/device/lookup": "code is wrong",
    "POST /api/device/decision": "code is wrong",
    "POST /api/orgs/{org}/editor/working": "call is void",
    "POST /api/orgs/{org}/editor/result": "call is void",
    **{
        f"POST /api/orgs/{{org}}/plan/{verb}": "has no plans"
        for verb in ("checkout", "cancel", "resume", "billing")
    },
}


def each(is_wanted):
    return pytest.mark.parametrize("operation", list(filter(is_wanted, ALL)), ids=str)


@pytest.fixture(scope="module")
def places():
    with stand_ins() as made:
        yield made


@pytest.fixture(scope="module")
def ours(team, places):
    return Belongings(team, places)


@pytest.fixture(scope="module")
def theirs(team, places, ours):
    """Of the same person, so that a lookup by user cannot hide a missing one by organization."""
    return Belongings(team, places, holder=ours.holder)


@pytest.fixture(scope="module")
def callers(team, ours):
    org = ours.organization
    removed, stale = org.join("owner"), org.join("owner")
    team.age_sign_in(stale)
    removed_key = removed.by_key()
    org.owner.ok("DELETE", f"{org.api}/members/{removed.id}")
    return {
        "anonymous": team.anonymous(),
        "wrong key": team.anonymous(headers={"Authorization": "Bearer hrk_wrong"}),
        "cookie alone": team.anonymous(cookies=dict(ours.holder.cookies)),
        "key": ours.holder.by_key(),
        "stale": stale,
        "outsider": team.organization().owner,
        "removed": removed_key,
        "member": org.member,
        "member's key": org.member.by_key(),
        "admin": org.admin,
    }


def test_each_route_has_the_access_that_is_listed(team):
    lines = Path(__file__).with_name("access.txt").read_text().splitlines()
    listed = {tuple(line.split()) for line in lines if line and not line.startswith("#")}
    described = {(one.access, one.method, one.path) for one in ALL}
    hidden = {
        ("page", method, route.path)
        for route in iter_route_contexts(APP.routes)
        if not getattr(route, "include_in_schema", False)
        for method in route.methods or ["SOCKET"]
    }
    assert described | hidden == listed
    assert operations(team.anonymous().ok("GET", "/openapi.json")) == ALL


def test_an_input_that_cannot_be_filled_fails(ours):
    described = {
        "x-access": "member",
        "parameters": [{"in": "path", "name": "x", "required": True}],
    }
    [new] = operations({"paths": {"/api/{x}": {"get": described}}})
    with pytest.raises(AssertionError, match="Teach"):
        new.filled(ours)


@each(lambda one: one.access not in ("anyone", "monitor"))
def test_the_least_role_is_served_its_own(operation, team, places):
    """Shows that the requests of the other tests are refused for their callers or ids alone."""
    own = Belongings(team, places, LEAST_ROLE.get(operation.access, "owner"))
    status, text = operation.send(own.holder, operation.filled(own))
    assert status < 300 or (
        str(operation) in STOPPED_LATER and STOPPED_LATER[str(operation)] in text
    )
    assert set(re.findall("mark[0-9a-f]{8}", text)) <= {own.mark}


@each(lambda one: one.access != "anyone")
def test_others_are_refused(operation, ours, callers):
    expected = {"anonymous": 401, "wrong key": 401}
    if operation.method != "GET":
        expected["cookie alone"] = 403
    if operation.access == "monitor":
        expected["key"] = expected["admin"] = 401
    if operation.access in ("in-browser", "recent-admin"):
        expected["key"] = 403
    if operation.access == "recent-admin":
        expected["stale"] = 403
    if least := LEAST_ROLE.get(operation.access):
        expected |= dict.fromkeys(ROLES[: ROLES.index(least)], 403)
        expected |= {"outsider": 404, "removed": 404}
    if "member" in expected:
        expected["member's key"] = 403
    values = operation.filled(ours)
    assert {name: operation.send(callers[name], values)[0] for name in expected} == expected


@each(lambda one: one.access in LEAST_ROLE and len(one.references) > 1)
def test_another_organizations_ids_are_unknown_in_ones_own(operation, ours, theirs):
    foreign = {slot: getattr(theirs, kind) for slot, kind in operation.references.items()}
    del foreign["path", "org"]
    for swapped in (foreign, *({slot: id} for slot, id in foreign.items())):
        assert_unknown(operation, ours.holder, operation.filled(ours) | swapped, swapped)


@each(lambda one: one.method == "GET" and one.access in LEAST_ROLE)
def test_nothing_of_another_organization_is_shown(operation, ours, theirs):
    for kind in ("user", "invitation", "skill", "integration", "credential", *PERSONAL):
        getattr(theirs, kind)
    values = {slot: v for slot, v in operation.filled(ours).items() if slot[0] != "query"}
    status, text = operation.send(ours.holder, values)
    assert status == 200 and theirs.mark not in text and theirs.org not in text


@each(lambda one: PERSONAL & set(one.references.values()))
def test_a_fellow_members_things_are_unknown(operation, ours, callers):
    assert_unknown(operation, callers["member"], operation.filled(ours), {})


def assert_unknown(operation, caller, values, swapped):
    status, text = operation.send(caller, values)
    if {place for place, _ in swapped} == {"query"}:
        assert text == '{"items":[],"next":null}'
    elif list(swapped) == [("body", "model")]:
        assert status == 422 and "not enabled" in text
    else:
        assert status == 404, (swapped, text)
