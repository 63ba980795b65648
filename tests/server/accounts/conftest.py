import itertools
import secrets

import httpx
import pytest
from support.mailbox import Mailbox

_sources = itertools.count(2)


@pytest.fixture(scope="session")
def mailbox():
    with Mailbox() as made:
        yield made


@pytest.fixture(scope="session")
def mailing(start_team, mailbox):
    """A server that sends email, and lets anyone sign up."""
    with start_team(smtp_url=mailbox.url, sign_up="open") as made:
        yield made


@pytest.fixture
def address():
    return f"new-{secrets.token_hex(4)}@example.com"


@pytest.fixture
def visitor():
    """Makes a browser with a source address of its own, so its attempts count against no other."""

    def make(team):
        source = f"127.0.1.{next(_sources)}"
        return team.anonymous(transport=httpx.HTTPTransport(verify=False, local_address=source))

    return make
