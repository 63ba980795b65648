"""Admins set up providers and models, and a key only ever goes to its own address."""

import select
import socket
from typing import get_args

import pytest
from models.server import Server, document
from support.team_models import PROVIDER_KEY, ask, enable_model

from handrail.models.providers import PROVIDERS
from handrail.server.gateway.providers import ProviderKind
from handrail.server.gateway.tables import ModelProvider


@pytest.fixture
def upstream():
    server = Server()
    yield server
    server.close()


def test_every_provider_of_the_engine_can_be_enabled():
    assert set(get_args(ProviderKind)) == set(PROVIDERS)


def test_a_key_is_neither_shown_nor_stored_in_the_clear(team, org, model):
    enable_model(org, model)
    refused = org.admin.patch(f"{org.api}/providers/local", json={"key": f"{PROVIDER_KEY}\nmore"})
    paths = ("providers", "models", "providers/local/offers", "providers/local/models", "audit")
    shown = [str(org.admin.ok("GET", f"{org.api}/{path}")) for path in paths]

    assert "'has_key': True" in shown[0] and "provider.added" in shown[-1]
    assert refused.status_code == 422
    with team.db() as db:
        stored = str(vars(db.query(ModelProvider).filter_by(org_id=org.id).one()))
    assert PROVIDER_KEY not in "".join([*shown, refused.text, stored, team.log])


def test_a_key_does_not_follow_a_changed_address(org, model, upstream):
    enable_model(org, model)
    path = f"{org.api}/providers/local"

    assert "Enter the key again" in org.admin.patch(path, json={"base_url": upstream.url}).text
    org.admin.ok("PATCH", path, {"base_url": model.url + "/"})
    assert ask(org, org.member).status_code == 200
    org.admin.ok("PATCH", path, {"base_url": upstream.url, "key": None})
    ask(org, org.member)

    assert "authorization" not in upstream.requests[0].headers


def test_a_private_address_is_not_dialled(org):
    with socket.create_server(("127.0.0.2", 0)) as forbidden:
        enable_model(org, f"http://127.0.0.2:{forbidden.getsockname()[1]}")

        for reply in (ask(org, org.member), org.admin.get(f"{org.api}/providers/local/offers")):
            assert reply.status_code == 424
            assert "HANDRAIL_SERVER_ALLOW_PRIVATE" in reply.text
        assert select.select([forbidden], [], [], 0)[0] == []


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"kind": "anthropic"}, "needs a key"),
        ({"kind": "ollama"}, "no usual address"),
        ({"kind": "ollama", "base_url": "file:///models"}, "starts with https://"),
        ({"kind": "ollama", "base_url": "https://me:secret@example.invalid"}, "user name"),
        ({"kind": "ollama", "base_url": "https://example.invalid/?key=secret"}, "query"),
        ({"kind": "ollama", "base_url": "https://example.invalid", "name": "a/b"}, "name"),
    ],
)
def test_a_provider_that_cannot_work_is_refused(org, given, words):
    reply = org.admin.post(f"{org.api}/providers", json=given)

    assert reply.status_code == 422
    assert words in reply.text and "secret" not in reply.text


def test_prices_and_windows_come_from_the_list_the_provider_and_the_admin(org, upstream):
    listed = [{"id": "claude-sonnet-4-5", "max_input_tokens": 150_000}, {"id": "unheard-of"}]
    upstream.pages["/v1/models?limit=1000"] = document({"data": listed})
    enable_model(org, upstream.url, "anthropic", "claude-sonnet-4-5", "claude")
    path = f"{org.api}/providers/claude"

    def facts(person, where):
        fields = ("id", "context_window", "input_price", "output_price")
        return [tuple(map(entry.get, fields)) for entry in person.ok("GET", where)["items"]]

    known = ("team:claude/claude-sonnet-4-5", 150_000, 3, 15)
    assert facts(org.admin, f"{path}/offers") == [known, ("team:claude/unheard-of", *[None] * 3)]
    assert facts(org.member, f"{org.api}/models") == [known]

    chosen = {"name": "unheard-of", "context_window": 9000, "input_price": 1}
    assert "both" in org.admin.put(f"{path}/models", json=chosen).text
    org.admin.ok("PUT", f"{path}/models", chosen | {"output_price": 2})
    org.admin.ok("DELETE", f"{path}/models?name=claude-sonnet-4-5")
    assert facts(org.member, f"{org.api}/models") == [("team:claude/unheard-of", 9000, 1, 2)]

    org.admin.ok("DELETE", path)
    assert facts(org.member, f"{org.api}/models") == []


def test_a_model_that_draws_is_not_priced_as_text(org, upstream):
    enable_model(org, upstream.url, "gemini", "gemini-2.5-flash-image")

    assert org.member.ok("GET", f"{org.api}/models")["items"][0]["output_price"] is None
