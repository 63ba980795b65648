import re
from pathlib import Path

import pytest

from handrail.protocol.errors import UsageError
from handrail.server.options import PREFIX, Options, read_options


def read(**given):
    env = {PREFIX + name.upper(): value for name, value in given.items()}
    return read_options({}, env | {"HANDRAIL_HOME": "home"})


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"host": "0.0.0.0"}, "need TLS"),
        ({"host": "::"}, "need TLS"),
        ({"host": "0.0.0.0", "public_url": "http://team.example"}, "unencrypted"),
        ({"public_url": "https://team.example/handrail"}, "a scheme and a host only"),
        ({"public_url": "team.example"}, "starts with https://"),
        ({"port": "eighty"}, "HANDRAIL_SERVER_PORT"),
        ({"key": "hunter2"}, "at least 32 characters"),
        ({"smpt_url": "smtp://me:hunter2@mail.example"}, "SMPT_URL: there is no such option"),
        ({"allow_private": "10.0.0.0/8, intranet"}, "ALLOW_PRIVATE"),
        ({"sign_up": "open"}, "SMTP_URL"),
    ],
)
def test_what_is_unsafe_or_wrong_is_refused(given, said):
    with pytest.raises(UsageError, match=said) as refusal:
        read(**given)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("given", "public"),
    [
        ({}, "http://127.0.0.1:8470"),
        ({"host": "::1"}, "http://[::1]:8470"),
        ({"host": "0.0.0.0", "public_url": "HTTPS://Team.example:443/"}, "https://team.example"),
        ({"host": "0.0.0.0", "public_url": "http://localhost:9000"}, "http://localhost:9000"),
        ({"public_url": "http://team.example", "allow_http": "1"}, "http://team.example"),
    ],
)
def test_the_public_address(given, public):
    options = read(**given)
    assert options.at_port(options.port).public_url == public


def test_every_option_is_documented():
    page = (Path(__file__).parents[3] / "docs/server.md").read_text()
    rows = re.findall(r"^\| (.*?) \|", page.partition("\n## Options")[2], re.MULTILINE)
    assert set(re.findall("`([A-Z_]+)`", "".join(rows))) == set(
        map(str.upper, Options.model_fields)
    )
