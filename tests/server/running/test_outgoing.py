"""The forbidden place is a mock on 127.0.0.2. Other ranges are only judged, never dialled."""

import asyncio
import ssl
from pathlib import Path

import aiohttp
import pytest
import trustme
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from support.mailbox import Mailbox

from handrail.server import mail
from handrail.server.options import Options
from handrail.server.outgoing import guarded_session, may_dial, why_unreachable


def allowing(networks):
    return Options(data=Path(), allow_private=networks)


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "0.0.0.0", "10.2.0.1", "169.254.169.254", "::1", "::ffff:10.2.0.1", "fd00::1"],
)
def test_private_addresses_are_closed_unless_allowed(address):
    assert not may_dial(address, allowing("10.1.0.0/16"))
    assert may_dial("10.1.2.3", allowing("10.1.0.0/16")) and may_dial("1.1.1.1", allowing(""))


@pytest.mark.parametrize(
    ("allowed", "target"),
    [
        ("", "http://127.0.0.1:{open}/"),
        ("", "http://localhost:{open}/"),
        ("127.0.0.1", "http://127.0.0.2:{closed}/"),
        ("127.0.0.1", "http://[::ffff:127.0.0.2]:{closed}/"),
        ("127.0.0.1", "http://127.0.0.1:{open}/redirect"),
    ],
)
def test_the_address_that_is_dialled_is_checked(allowed, target):
    reached = []

    async def attempt():
        async def answer(request):
            reached.append(request.path)
            raise web.HTTPFound(closed.make_url("/secret"))

        async with (
            RawTestServer(answer, host="127.0.0.2") as closed,
            RawTestServer(answer) as opened,
            guarded_session(allowing(allowed)) as session,
        ):
            await session.get(target.format(open=opened.port, closed=closed.port))

    with pytest.raises(aiohttp.ClientError) as refusal:
        asyncio.run(attempt())
    assert "HANDRAIL_SERVER_ALLOW_PRIVATE" in why_unreachable(refusal.value)
    assert reached == ["/redirect"] * target.endswith("redirect")


@pytest.mark.parametrize("tls", ["none", "untrusted", "trusted"])
def test_mail_to_another_machine_needs_verified_tls(tls, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    if tls == "trusted":
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setattr(mail, "is_loopback", lambda _: False)
    with Mailbox(tls_context=None if tls == "none" else context) as mailbox:
        options = Options(data=tmp_path, smtp_url=mailbox.url, public_url="https://team.example")
        sent = asyncio.run(mail.Mail(options).send("a@example.com", "Hi\r\nBcc: b@example.com", ""))
    assert sent == (tls == "trusted")
    assert [letter["Subject"] for letter in mailbox.letters] == ["Hi Bcc: b@example.com"] * sent
