import pytest

from handrail.protocol.errors import UsageError
from handrail.team.address import checked_address


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("team.example", "https://team.example"),
        (" HTTPS://Team.Example:443/\r\n", "https://team.example"),
        ("team.example:8443", "https://team.example:8443"),
        ("bücher.example", "https://xn--bcher-kva.example"),
        ("localhost:8470", "http://localhost:8470"),
        ("http://[::1]:8470/", "http://[::1]:8470"),
    ],
)
def test_an_address_has_one_spelling(typed, address):
    assert checked_address(typed) == address == checked_address(address)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("http://team.example", "must begin with https://"),
        ("http://localhost.team.example", "must begin with https://"),
        ("http://10.0.0.5", "must begin with https://"),
        ("https://me:hunter2@team.example", "user name"),
        ("https://team.example/orgs/1", "a path"),
        ("http://localhost\\@team.example", "not the address"),
        ("ftp://team.example", "not the address"),
        ("https://team.example:port", "not the address"),
        ("https://", "not the address"),
        ("hrk_hunter2" + "a" * 36, "not the address"),
    ],
)
def test_an_unfit_address_is_refused_unquoted(typed, words):
    with pytest.raises(UsageError, match=words) as refusal:
        checked_address(typed)
    assert "hunter2" not in str(refusal.value)
