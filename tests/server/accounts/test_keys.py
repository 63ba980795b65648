from sqlalchemy import select

from handrail.server.accounts.tables import ApiKey


def test_a_key_is_shown_once_and_stored_hashed(team, org):
    key = org.member.key
    me = org.member.by_key().ok("GET", "/api/me")
    assert me["organizations"] == [{"id": org.id, "name": "Example", "role": "member"}]
    [listed] = org.member.ok("GET", "/api/me/keys")["items"]
    assert listed["hint"] == key[-4:] and listed["used_at"] and key not in str(listed)
    with team.db() as db:
        assert key[4:-4] not in str(db.execute(select(ApiKey.__table__)).all())


def test_a_revoked_key_stops_at_once(org):
    program = org.member.by_key()
    [listed] = org.member.ok("GET", "/api/me/keys")["items"]
    assert org.owner.delete(f"/api/me/keys/{listed['id']}").status_code == 404
    program.ok("GET", "/api/me")
    org.member.ok("DELETE", f"/api/me/keys/{listed['id']}")
    assert program.get("/api/me").status_code == 401


def test_a_key_makes_no_keys_and_revokes_only_itself(org):
    other = org.member.ok("POST", "/api/me/keys", {"name": "other"})
    program = org.member.by_key()
    assert program.post("/api/me/keys", json={"name": "more"}).status_code == 403
    assert program.delete(f"/api/me/keys/{other['id']}").status_code == 403
    program.ok("DELETE", "/api/me/keys/current")
    assert [key["name"] for key in org.member.ok("GET", "/api/me/keys")["items"]] == ["other"]
