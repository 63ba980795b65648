"""All tests share one browser, and one server that has mail, Google, plans and a virus scanner."""

import threading

import pytest
from support.chromium import chromium
from support.hosted import make_agent
from support.mailbox import Mailbox
from support.oidc import OidcProvider
from support.portal import Portal
from support.portal_looks import faults_of
from support.stripe_mock import Stripe


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def oidc():
    with OidcProvider() as provider:
        yield provider


@pytest.fixture(scope="session")
def stripe():
    mock = Stripe()
    yield mock
    mock.close()


@pytest.fixture(scope="session")
def mailbox():
    with Mailbox() as running:
        yield running


@pytest.fixture(scope="session")
def team(start_team, oidc, stripe, mailbox, clamd):
    mail = {"smtp_url": mailbox.url, "mail_from": "handrail@example.com", "sign_up": "open"}
    with start_team(**mail, **oidc.as_google, **stripe.options, clamd=clamd.address) as server:
        server.person()  # or it would wait for its first owner
        oidc.greet(server)
        yield server


@pytest.fixture
def visit(browser, tmp_path):
    """`visit(server, person)` gives a browser profile. No script error may happen in it."""
    opened = []

    def visit(server, person=None, **options):
        opened.append(portal := Portal(browser, server.url, **options))
        return portal.become(person) if person else portal

    yield visit
    for number, portal in enumerate(opened):
        portal.page.screenshot(path=tmp_path / f"end-{number}.png")  # to look at after a failure
        portal.close()
    assert [fault for portal in opened for fault in portal.faults] == []


@pytest.fixture
def look(tmp_path_factory):
    """`look(portal, name)` checks the screen on show, and keeps pictures of it."""
    folder = tmp_path_factory.getbasetemp() / "portal-screens"
    folder.mkdir(exist_ok=True)
    faults = []
    yield lambda portal, name: faults.extend(faults_of(portal.page, name, folder))
    assert faults == []


@pytest.fixture
def agent(org, model):
    """The address of its page."""
    id = make_agent(org, model, "Help with releases.", input_price=3, output_price=15)
    return f"/orgs/{org.id}/agents/{id}"


@pytest.fixture
def hold():
    """Keeps a scripted reply open until it is set."""
    event = threading.Event()
    yield event
    event.set()
