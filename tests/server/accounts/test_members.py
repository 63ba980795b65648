from concurrent.futures import ThreadPoolExecutor

import pytest


def set_role(org, by, whom, role):
    return by.patch(f"{org.api}/members/{whom.id}", json={"role": role}).status_code


def remove(org, by, whom):
    return by.delete(f"{org.api}/members/{whom.id}").status_code


def test_the_last_owner_stays(org):
    assert org.owner.delete(f"{org.api}/membership").status_code == 409
    assert remove(org, org.owner, org.owner) == set_role(org, org.owner, org.owner, "admin") == 409
    assert set_role(org, org.owner, org.member, "owner") == 200
    org.owner.ok("DELETE", f"{org.api}/membership")
    [left] = org.member.ok("GET", f"{org.api}/members")["items"]
    assert (left["id"], left["role"]) == (org.member.id, "owner")


@pytest.mark.parametrize("each_other", [False, True])
def test_owners_who_go_at_once_leave_one(team, each_other):
    for _ in range(5):
        org = team.organization()
        owners = [org.owner, org.join("owner")]
        with ThreadPoolExecutor() as pool:
            statuses = pool.map(remove, [org, org], owners, owners[:: -1 if each_other else 1])
        assert sorted(statuses) == [204, 404 if each_other else 409]


def test_an_admin_cannot_make_or_touch_owners(org):
    org.join("owner")
    assert set_role(org, org.admin, org.admin, "owner") == 403
    assert set_role(org, org.admin, org.member, "owner") == 403
    assert set_role(org, org.admin, org.owner, "member") == remove(org, org.admin, org.owner) == 403
    assert set_role(org, org.admin, org.member, "admin") == 200


def test_a_key_makes_no_admin(org, address):
    program = org.owner.by_key()
    assert set_role(org, program, org.member, "admin") == 403
    invitation = {"email": address, "role": "admin"}
    assert program.post(f"{org.api}/invitations", json=invitation).status_code == 403
    assert set_role(org, program, org.admin, "member") == 200


def test_removal_and_demotion_take_effect_at_once(org):
    program = org.member.by_key()
    program.ok("GET", org.api)
    assert remove(org, org.admin, org.member) == 204
    assert program.get(org.api).status_code == org.member.get(org.api).status_code == 404
    assert set_role(org, org.owner, org.admin, "member") == 200
    assert org.admin.get(f"{org.api}/audit").status_code == 403


def test_only_owners_found_organizations(org):
    assert org.admin.post("/api/orgs", json={"name": "Mine"}).status_code == 403
    made = org.owner.ok("POST", "/api/orgs", {"name": "  <b>Second</b> "})
    assert made["name"] == "<b>Second</b>"
    assert org.owner.ok("GET", "/api/me")["organizations"][1] == made


def test_the_audit_log_has_what_was_done_and_outlives_members(team, org):
    org.owner.ok("PATCH", org.api, {"name": "Renamed"})
    org.member.ok("POST", "/api/me/keys", {"name": "laptop"})
    set_role(org, org.owner, org.member, "admin")
    assert remove(org, org.member, org.owner) == 403
    org.member.ok("DELETE", f"{org.api}/membership")
    team.organization().owner.ok("POST", "/api/me/keys", {"name": "elsewhere"})
    first = org.owner.ok("GET", f"{org.api}/audit?limit=3")
    rest = org.owner.ok("GET", f"{org.api}/audit?offset={first['next']}")
    assert rest["next"] is None
    assert [(e["actor"], e["action"], e["target"]) for e in first["items"] + rest["items"]] == [
        (org.member.email, "member.left", org.member.email),
        (org.owner.email, "member.role_changed", f"{org.member.email} to admin"),
        (org.member.email, "key.created", "laptop"),
        (org.owner.email, "organization.renamed", "Renamed"),
    ]
