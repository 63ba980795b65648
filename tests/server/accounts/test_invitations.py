import pytest
from support.team import PASSWORD

from handrail.server.accounts.tables import Invitation
from handrail.server.database import now


def invite(org, by, email, role="member"):
    made = by.ok("POST", f"{org.api}/invitations", {"email": email, "role": role})
    return made | {"token": made["link"] and made["link"].partition("#")[2]}


def register(browser, token):
    form = {"token": token, "name": "New", "password": PASSWORD}
    return browser.post("/api/invitations/register", json=form)


def is_open(team, invitation):
    body = {"token": invitation["token"]}
    return team.anonymous().post("/api/invitations/preview", json=body).is_success


def test_a_mailed_invitation_proves_the_address(mailing, mailbox, address):
    org, browser = (
        mailing.organization("Caf\N{LATIN SMALL LETTER E WITH ACUTE}"),
        mailing.anonymous(),
    )
    assert invite(org, org.admin, address, "admin")["link"] is None
    token = mailbox.token(address)
    preview = browser.ok("POST", "/api/invitations/preview", {"token": token})
    assert (preview["organization"], preview["email"]) == (org.name, address)
    assert register(browser, token).json() == {"id": org.id, "name": org.name, "role": "admin"}
    assert browser.ok("GET", "/api/me")["email_verified"]
    assert register(mailing.anonymous(), token).status_code == 410


def test_a_link_that_an_admin_saw_proves_nothing(mailing, mailbox, address):
    org, browser = mailing.organization(), mailing.anonymous()
    mailbox.refused.add(address)
    assert register(browser, invite(org, org.owner, address)["token"]).is_success
    assert not browser.ok("GET", "/api/me")["email_verified"]
    assert "No such person" in mailing.log


def test_only_the_invited_account_accepts(team, org):
    person = team.person()
    body = {"token": invite(org, org.owner, person.email)["token"]}
    assert team.person().post("/api/invitations/accept", json=body).status_code == 403
    assert register(team.anonymous(), body["token"]).json()["error"]["code"] == "has_account"
    person.ok("POST", "/api/invitations/accept", body)
    assert person.ok("GET", org.api)["role"] == "member"
    assert org.owner.ok("GET", f"{org.api}/invitations")["items"] == []
    assert org.owner.post(f"{org.api}/invitations", json={"email": person.email}).status_code == 409


def test_an_admin_cannot_make_or_touch_an_owners_invitation(org, address):
    path = f"{org.api}/invitations"
    assert org.admin.post(path, json={"email": address, "role": "owner"}).status_code == 403
    made = invite(org, org.owner, address, "owner")
    assert org.admin.post(path, json={"email": address}).status_code == 403
    assert org.admin.delete(f"{path}/{made['id']}").status_code == 403
    assert made["token"] not in org.admin.get(path).text


@pytest.mark.parametrize("end", ["withdrawn", "replaced", "expired", "demoted", "removed"])
def test_an_invitation_ends(team, org, address, end):
    made = invite(org, org.admin, address)
    assert is_open(team, made)
    match end:
        case "withdrawn":
            org.owner.ok("DELETE", f"{org.api}/invitations/{made['id']}")
        case "replaced":
            assert is_open(team, invite(org, org.owner, address))
        case "expired":
            with team.db() as db:
                db.get(Invitation, made["id"]).expires_at = now()
        case "demoted":
            org.owner.ok("PATCH", f"{org.api}/members/{org.admin.id}", {"role": "member"})
        case "removed":
            org.owner.ok("DELETE", f"{org.api}/members/{org.admin.id}")
    assert not is_open(team, made) and register(team.anonymous(), made["token"]).status_code == 410
