"""Credentials, on the Workflows page."""

import pytest
from playwright.sync_api import expect
from support.canned_server import CannedServer
from support.workflows import Flow, chain, node

pytestmark = pytest.mark.e2e


def test_a_credential_is_added_renamed_and_deleted_and_never_shown(team, org, visit, look):
    portal = visit(team, org.admin).open(f"/orgs/{org.id}/workflows")
    with CannedServer() as site:
        portal.press("New credential")
        portal.fill({"Name": "tracker", "Address": site.url}, portal.dialog)
        look(portal, "new-credential")
        portal.answer("Save", {"Headers": "Authorization: Bearer a-secret-token\n"})
        expect(portal.row("tracker")).to_contain_text("Authorization")
        look(portal, "credentials")

        portal.press("Edit tracker")
        expect(portal.dialog.get_by_label("Headers", exact=True)).to_have_value("")
        portal.submit("Save", {"Address": f"{site.url}/other"})
        expect(portal.alert).to_contain_text("never go to a new address")
        portal.answer("Save", {"Name": "issues", "Address": site.url})
        expect(portal.row("issues")).to_be_visible()
        Flow(org, chain(node("call", "http_request", url=site.url, credential="issues"))).run()

    assert site.requests == [("/", "Bearer a-secret-token")]
    assert "a-secret-token" not in portal.page.content()
    portal.press("Delete issues")
    portal.answer("Delete")
    expect(portal.section("Credentials")).to_contain_text("No credentials yet")
