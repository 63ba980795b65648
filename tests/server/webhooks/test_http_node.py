"""The HTTP node, and the credentials that it uses."""

import json
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from support.canned_server import CannedServer
from support.webhooks import add_credential, refusal_on_saving
from support.workflows import Flow, chain, node

SECRET = "plain-words/of-a-credential"
AWKWARD = 'a/b?c=1&d=2#e %41+", "admin": true, "x": "\\\r\nX-Admin: yes é{{ x }}'
AS_JSON = {"Content-Type": "application/json"}


@pytest.fixture
def site():
    with CannedServer() as server:
        yield server


def calling(url, **settings):
    return chain(node("call", "http_request", url=url, **settings))


def test_inserted_text_stays_text_in_the_address_the_headers_and_the_body(org, site):
    body = """{"said": "\\"Hi\\" {{ user_prompt }}", "same": {{ user_prompt }},
    {% capture twice %}{{ variables.n }}"{{ variables.n }}{% endcapture %}
    "twice": {{- twice -}}, "all": {{ variables | json }}, "none": {{ variables.none }}}"""
    url = site.url + "/to/{{ user_prompt }}?q={{ user_prompt }}&r={{ user_prompt | url_encode }}"
    settings = {"method": "POST", "body": body, "headers": {"X-Note": "{{ user_prompt }}"}}
    flow = Flow(org, calling(url, if_refused="continue", **settings))

    result = flow.run(AWKWARD, variables={"n": 1})

    assert result["output"] == {"status": 404, "body": "Not here"}
    [(path, headers, sent)] = site.received
    _, _, path, query, _ = urlsplit(path)
    assert [unquote(part) for part in path.split("/")] == ["", "to", AWKWARD]
    assert parse_qs(query) == {"q": [AWKWARD], "r": [AWKWARD]}
    assert headers["X-Note"].encode("latin-1").decode() == AWKWARD.replace("\r\n", " ")
    assert "X-Admin" not in headers and headers["Content-Type"] == "application/json"
    texts = {"said": f'"Hi" {AWKWARD}', "same": AWKWARD, "twice": '1"1'}
    assert json.loads(sent) == texts | {"all": {"n": 1}, "none": None}
    for climbing in ("..", "a/../../admin", "..\\admin", "..;"):
        assert '".." in its path' in flow.run(climbing)["error"]
    assert len(site.received) == 1


def test_each_branch_of_a_json_template_is_escaped_by_its_own_quotes(org, site):
    body = """{ {% if variables.a %}"a": "1{% else %}"b": "2{% endif %}{{ user_prompt }}",
    "c": {{ user_prompt }} }"""

    Flow(org, calling(site.url, method="POST", body=body)).run(AWKWARD)

    assert json.loads(site.received[0][2]) == {"b": f"2{AWKWARD}", "c": AWKWARD}


def test_a_tag_that_would_print_unescaped_is_refused_on_saving(org, site):
    for body in ("{% echo user_prompt %}", "{% cycle user_prompt %}", "{% liquid\necho 1 %}"):
        for graph in (
            calling(site.url, method="POST", body=body),
            calling(f"{site.url}/{body}".replace("\n", " ")),
            chain(node("call", "mcp_tool", url=site.url, tool="any", arguments=body)),
            chain(end=node("call", "output", format="json", template=body)),
        ):
            message = refusal_on_saving(org, graph)
            assert 'Node "call"' in message and "would not be escaped" in message


def test_an_answer_is_read_as_it_is_declared_and_within_limits(org, site):
    flow = Flow(org, calling(site.url + "/{{ user_prompt }}"))
    site.answer("/json", '\ufeff{"a": [1]}', **AS_JSON)
    site.answer("/broken", "{", **AS_JSON)
    site.answer("/latin", "é", **{"Content-Type": "text/plain; charset=latin-1"})
    site.answer("/moved", "", 302, Location="/json")
    site.answer("/large", "x" * 1_000_001)
    site.answer("/busy", "Come back later", 503)

    for path, body in {
        "json": {"a": [1]},
        "broken": "{",
        "latin": "Ã©",
        "moved": {"a": [1]},
    }.items():
        assert flow.run(path)["output"] == {"status": 200, "body": body}
    assert "over 1,000,000 bytes" in flow.run("large")["error"]
    error = flow.run("busy")["error"]
    assert "HTTP 503" in error and "Come back later" in error


def test_a_private_address_is_not_reached_directly_or_by_a_redirect(org, site):
    with CannedServer("127.0.0.2") as forbidden:
        site.answer("/", "", 302, Location=forbidden.url)
        for url in (forbidden.url, site.url):
            assert "not a public address" in Flow(org, calling(url)).run()["error"]
    assert forbidden.requests == []


def test_a_credential_reaches_its_service_and_appears_nowhere(team, org, site):
    added = add_credential(org, f"{site.url}/api", SECRET)
    flow = Flow(org, calling(site.url + "/api/{{ user_prompt }}", credential="service"))
    escaped = json.dumps({"you": f"Bearer {SECRET}", SECRET: 1}).replace("/", "\\/")
    site.answer("/api/echo", escaped, **AS_JSON)
    site.answer("/api/refuse", f"{SECRET} is wrong", 401)

    runs = [flow.start("echo"), flow.start("refuse")]

    shown = [added, *map(flow.events, runs), *map(flow.read, runs)]
    shown += [org.owner.ok("GET", f"{flow.api}{part}") for part in ("", "/export", "/runs")]
    shown += [org.owner.ok("GET", f"{org.api}/{part}") for part in ("credentials", "audit")]
    assert [sent for _, sent in site.requests] == [f"Bearer {SECRET}"] * 2
    assert "of-a-credential" not in f"{shown} {team.log}"
    assert "[REDACTED" in flow.result(runs[0])["output"]["body"]["you"]
    assert "Check the credential" in flow.result(runs[1])["error"]
    with team.engine.connect() as db:
        assert "of-a-credential" not in str(db.exec_driver_sql("SELECT * FROM credentials").all())


def test_a_credential_goes_nowhere_else(org, site):
    add_credential(org, f"{site.url}/api", SECRET)
    with CannedServer() as other:
        site.answer("/api", "", 307, Location=f"{other.url}/api")
        for url in (f"{other.url}/api", f"{site.url}/api-two"):
            assert "only for addresses under" in refusal_on_saving(
                org, calling(url, credential="service")
            )
        flow = Flow(org, calling(site.url + "/api{{ user_prompt }}", credential="service"))
        assert "only for addresses under" in flow.run("-two")["error"]
        assert "HTTP 307" in flow.run()["error"]
    assert other.requests == [] and [path for path, _ in site.requests] == ["/api"]


def test_a_credential_is_kept_replaced_or_removed(org, site):
    path = f"{org.api}/credentials/{add_credential(org, site.url, SECRET)['id']}"
    flow = Flow(org, calling(site.url, credential="service"))
    same = {"name": "service", "url": site.url}

    moved = org.owner.put(path, json=same | {"url": f"{site.url}/new"})
    taken = org.owner.post(f"{org.api}/credentials", json=same | {"headers": {"A": "b"}})
    org.owner.ok("PUT", path, same)
    flow.run()
    org.owner.ok("PUT", path, same | {"headers": {"Authorization": "new"}})
    flow.run()
    org.owner.ok("DELETE", path)

    assert (moved.status_code, taken.status_code) == (422, 409)
    assert "no credential named service" in flow.run()["error"]
    assert [sent for _, sent in site.requests] == [f"Bearer {SECRET}", "new"]


def test_settings_that_cannot_work_or_hold_a_secret_are_refused_on_saving(org, site):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    for url, settings, words in [
        ("{{ user_prompt }}", {}, "cannot choose the host"),
        (site.url + "{{ user_prompt }}", {}, "cannot choose the host"),
        ("", {}, "starts with https://"),
        (site.url.replace("//", "//me:word@"), {}, "password"),
        (f"{site.url}/?token={token}", {}, "url: This looks like a secret"),
        (site.url, {"headers": {"X-Api-Key": "short"}}, "X-Api-Key: This looks like a secret"),
        (site.url, {"method": "PUT", "body": f'"{token}"'}, "body: This looks like a secret"),
        (site.url, {"headers": {"Host": "other"}}, "sets this header itself"),
        (site.url, {"body": "{}"}, "A GET request has none"),
        (site.url, {"credential": "gone"}, "no credential named gone"),
    ]:
        message = refusal_on_saving(org, calling(url, **settings))
        assert 'Node "call"' in message and words in message and token not in message
    harmless = {"headers": {"Idempotency-Key": "fixed", "X-Author": "me"}, "method": "POST"}
    Flow(org, calling(site.url, body='{"token": "{{ variables.token }}"}', **harmless))
