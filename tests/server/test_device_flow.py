"""The server's half of RFC 8628."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update
from support.signing_in import decide

from handrail.server.accounts.tables import AuditEntry
from handrail.server.database import now
from handrail.server.device.tables import DeviceRequest

GRANT = "urn:ietf:params:oauth:grant-type:device_code"


class Device:
    def __init__(self, team):
        self.team, self.http = team, team.anonymous()
        form = {"client_id": "handrail", "device": "VS Code on <laptop>", "scope": "ignored"}
        self.codes = self.http.ok("POST", "/api/device/code", data=form)
        self.code = self.codes["user_code"]

    def poll(self, **changes):
        form = {"client_id": "handrail", "grant_type": GRANT}
        form |= {"device_code": self.codes["device_code"], **changes}
        reply = self.http.post("/api/device/token", data=form)
        assert reply.headers["cache-control"] == "no-store"
        assert reply.status_code == (400 if "error" in reply.json() else 200)
        return reply.json().get("error") or reply.json()

    def change(self, **values):
        with self.team.db() as db:
            db.execute(update(DeviceRequest).filter_by(user_code=self.code).values(**values))

    @property
    def row(self):
        with self.team.db() as db:
            return db.scalar(select(DeviceRequest).filter_by(user_code=self.code))


@pytest.fixture
def device(team):
    return Device(team)


def look_up(person, code):
    return person.post("/api/device/lookup", json={"user_code": code})


def test_an_approved_device_gets_a_key_of_the_approver(team, org, device):
    assert re.fullmatch("[B-DF-HJ-NP-TV-XZ]{4}-[B-DF-HJ-NP-TV-XZ]{4}", device.code)
    assert device.codes["verification_uri_complete"] == f"{team.url}/device?code={device.code}"
    assert device.codes["device_code"] not in repr(vars(device.row))
    assert device.poll() == "authorization_pending"
    shown = look_up(org.member, f" {device.code.lower().replace('-', ' ')}").json()
    assert (shown["device"], shown["address"]) == ("VS Code on <laptop>", "127.0.0.1")
    decide(org.member, device.code)
    token = device.poll()
    assert token["token_type"] == "Bearer"
    headers = {"Authorization": f"Bearer {token['access_token']}"}
    assert device.http.ok("GET", "/api/me", headers=headers)["email"] == org.member.email
    assert [key["name"] for key in org.member.ok("GET", "/api/me/keys")["items"]] == [
        "VS Code on <laptop>"
    ]
    with team.db() as db:
        assert "device.signed_in" in db.scalars(select(AuditEntry.action).filter_by(org_id=org.id))


def test_of_simultaneous_requests_one_collects_the_key(org, device):
    decide(org.member, device.code)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: device.poll(), range(6)))
    assert answers.count("invalid_grant") == 5
    assert len(org.member.ok("GET", "/api/me/keys")["items"]) == 1


def test_a_decision_is_final(org, device):
    decide(org.member, device.code, approve=False)
    again = {"user_code": device.code, "approve": True}
    assert org.owner.post("/api/device/decision", json=again).status_code == 404
    assert device.poll() == "access_denied"


@pytest.mark.parametrize("was_approved", [False, True])
def test_an_expired_code_gives_nothing(org, device, was_approved):
    if was_approved:
        decide(org.member, device.code)
    device.change(expires_at=now() - timedelta(seconds=1))
    assert device.poll() == "expired_token"
    assert look_up(org.member, device.code).status_code == 404


def test_a_hasty_device_must_wait_five_seconds_longer(device):
    device.change(interval=300)
    assert [device.poll(), device.poll()] == ["authorization_pending", "slow_down"]
    assert device.row.interval == 305
    device.change(polled_at=now() - timedelta(seconds=305))
    assert device.poll() == "authorization_pending"


def test_right_codes_buy_no_further_guesses(org, device):
    for _ in range(4):
        assert look_up(org.member, "AAAA-AAAA").status_code == 404
        assert look_up(org.member, device.code).status_code == 200
    guess = {"user_code": "AAAA-AAAA", "approve": True}
    assert org.member.post("/api/device/decision", json=guess).status_code == 404
    assert look_up(org.member, device.code).status_code == 429
    assert look_up(org.owner, device.code).status_code == 200


def test_only_a_signed_in_browser_decides(team, org, device):
    decision = {"user_code": device.code, "approve": True}
    assert team.anonymous().post("/api/device/decision", json=decision).status_code == 401
    assert org.member.by_key().post("/api/device/decision", json=decision).status_code == 403
    assert device.poll() == "authorization_pending"


def test_an_approval_ends_with_the_session_that_gave_it(org, device):
    decide(org.member, device.code)
    org.member.ok("DELETE", "/api/session")
    assert device.poll() == "invalid_grant"


def test_bad_requests_get_the_errors_of_oauth(org, device):
    decide(org.member, device.code)
    assert device.poll(device_code="") == "invalid_request"
    assert device.poll(device_code=device.code) == "invalid_grant"
    assert device.poll(grant_type="password") == "unsupported_grant_type"
    assert device.poll(client_id="other") == "invalid_client"
