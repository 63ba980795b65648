"""Proxies and certificate authorities."""

import base64
import shutil
import ssl
import subprocess

import pytest
import trustme
from models.harness import KEY
from models.server import DROP
from models.vendors import chat

from handrail.models import curl
from handrail.models.addresses import proxy_for
from handrail.models.port import ModelError
from handrail.protocol.errors import UsageError

MODEL = "openai-compatible:coder"


@pytest.fixture
def secure(new_server, tmp_path):
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "model.invalid").configure_cert(context)
    server = new_server(context)
    server.ca_file = str(tmp_path / "ca.pem")
    authority.cert_pem.write_to_path(server.ca_file)
    server.play(chat("OK"))
    return server


@pytest.mark.parametrize("source", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "settings"])
def test_a_custom_authority_is_trusted_for_its_caller_only(layer, secure, source):
    if source == "settings":
        layer.config = f"[providers.openai-compatible]\nca_file = '{secure.ca_file}'"
    layer.env[source] = secure.ca_file
    assert layer.chat(MODEL, secure.url).reply().message.text == "OK"

    layer.config, layer.env[source] = "", ""
    with pytest.raises(ModelError, match=r"certificate that is not trusted.*SSL_CERT_FILE"):
        layer.chat(MODEL, secure.url).reply()


def test_a_folder_of_authorities_is_trusted_whatever_its_name(layer, secure, tmp_path):
    (folder := tmp_path / "José").mkdir()
    shutil.copy(secure.ca_file, folder)
    subprocess.run(["openssl", "rehash", folder], check=True)
    layer.env["SSL_CERT_DIR"] = str(folder)
    assert layer.chat(MODEL, secure.url).reply().message.text == "OK"


def test_a_certificate_file_that_is_corrected_counts_at_once(layer, secure, tmp_path):
    layer.env["SSL_CERT_FILE"] = str(file := tmp_path / "company.pem")
    trustme.CA().cert_pem.write_to_path(file)
    with pytest.raises(ModelError, match="not trusted"):
        layer.chat(MODEL, secure.url).reply()
    file.write_bytes(file.read_bytes() + (tmp_path / "ca.pem").read_bytes())
    assert layer.chat(MODEL, secure.url).reply().message.text == "OK"


def test_the_engines_own_variables_add_no_trust_and_no_proxy(layer, secure, server, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", secure.ca_file)
    monkeypatch.setenv("HTTPS_PROXY", server.url)
    with pytest.raises(ModelError, match="not trusted"):
        layer.chat(MODEL, secure.url).reply()
    assert secure.requests == server.lookups == []


def test_a_missing_certificate_file_is_named(layer, secure, tmp_path):
    layer.env["SSL_CERT_FILE"] = str(tmp_path / "absent.pem")
    with pytest.raises(UsageError, match=r"absent\.pem cannot be loaded"):
        layer.chat(MODEL, secure.url).reply()


def test_https_goes_through_the_proxy_which_never_sees_the_key(layer, secure, server):
    server.tunnel_to = secure.port
    layer.env["HTTPS_PROXY"] = f"http://me:pass%40word@127.0.0.1:{server.port}"
    layer.env |= {"SSL_CERT_FILE": secure.ca_file, "OPENAI_COMPATIBLE_API_KEY": KEY}
    assert layer.chat(MODEL, "https://model.invalid/v1").reply().message.text == "OK"
    [tunnel] = server.lookups
    assert tunnel.path == "model.invalid:443" and KEY not in str(tunnel.headers)
    credentials = base64.b64encode(b"me:pass@word").decode()
    assert tunnel.headers["proxy-authorization"] == f"Basic {credentials}"
    assert "proxy-authorization" not in secure.requests[0].headers


def test_a_proxy_that_refuses_is_named_without_its_password(layer, server):
    proxy = f"http://me:password@127.0.0.1:{server.port}"
    layer.config = f'[providers.openai-compatible]\nproxy = "{proxy}"'
    with pytest.raises(ModelError, match="proxy that answered 407") as raised:
        layer.chat(MODEL, "https://model.invalid/v1").reply()
    assert "password" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "env", "expected"),
    [
        ("https://a.invalid", {"https_proxy": "p.invalid:1", "HTTPS_PROXY": "q"}, "p.invalid:1"),
        ("https://a.invalid", {"HTTP_PROXY": "p.invalid"}, None),
        ("http://a.invalid", {"ALL_PROXY": "http://p.invalid"}, "p.invalid"),
        ("https://x.a.invalid", {"HTTPS_PROXY": "p.invalid", "NO_PROXY": "b, .a.invalid"}, None),
        ("https://xa.invalid", {"HTTPS_PROXY": "p.invalid", "NO_PROXY": "a.invalid"}, "p.invalid"),
        ("https://a.invalid:8443", {"HTTPS_PROXY": "p.invalid", "no_proxy": "*"}, None),
        ("http://localhost:1", {"HTTP_PROXY": "p.invalid"}, None),
        ("http://[::1]:1", {"HTTP_PROXY": "p.invalid"}, None),
    ],
)
def test_the_usual_proxy_variables_are_followed(url, env, expected):
    assert proxy_for(url, None, env) == (expected and f"http://{expected}")


def test_a_socks_proxy_is_refused_rather_than_bypassed():
    with pytest.raises(UsageError, match="SOCKS is not supported"):
        proxy_for("https://a.invalid", None, {"ALL_PROXY": "socks5://p.invalid"})


def test_a_certificate_for_another_name_is_not_trusted(layer, secure):
    layer.env["SSL_CERT_FILE"] = secure.ca_file
    with pytest.raises(ModelError, match="not trusted"):
        layer.chat(MODEL, secure.url.replace("127.0.0.1", "localhost")).reply()
    assert secure.requests == []


def test_https_to_a_plain_server_is_not_retried(layer, server):
    with pytest.raises(ModelError, match=r"failed the TLS handshake.*Check the address"):
        layer.chat(MODEL, server.url.replace("http:", "https:")).reply()


def test_every_request_that_was_sent_is_charged(layer, server):
    server.play(chat("one"), DROP, chat("two"))
    talk = layer.chat(MODEL, server.url)
    assert [talk.reply().message.text for _ in range(2)] == ["one", "two"]
    assert len(server.requests) == 3
    assert [bool(charge.at_most) for charge in talk.heard.charges] == [True, False]


def test_replies_come_through_the_loop_that_windows_needs(layer, server, monkeypatch):
    monkeypatch.setattr(curl, "_home_of", lambda _: curl._helper_loop())
    long = "word " * 20_000
    server.play(chat(long), DROP, chat("two"))
    talk = layer.chat(MODEL, server.url)
    assert [talk.reply().message.text for _ in range(2)] == [long, "two"]
