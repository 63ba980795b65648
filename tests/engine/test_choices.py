"""What the options, settings and menus of a client come to."""

import pytest

URL = "https://proxy.invalid/v1"
GIVEN = {"model": "openai:given", "base_url": URL}
PROFILES = """
[profiles.own]
model = "openai:own"
effort = "high"
access = "read-only"
[profiles.far]
model = "anthropic:far"
[profiles.brief]
max_steps = 2
"""


def resolve(client, given, **chosen):
    terms = client.call("terms/resolve", {"given": given, **chosen})
    return terms["model"], terms["base_url"]


def test_an_address_stays_with_its_provider(project):
    client = project.connect()
    assert resolve(client, GIVEN) == ("openai:given", URL)
    assert resolve(client, GIVEN, model="openai:other") == ("openai:other", URL)
    assert resolve(client, GIVEN, model="anthropic:other") == ("anthropic:other", None)


@pytest.mark.parametrize(
    ("config", "owner"),
    [
        ("", "openai-compatible"),
        ('model = "openai:usual"', "openai"),
        ('model = "openai:usual"\n[routing.main]\nmodel = "anthropic:ruled"', "anthropic"),
        ('[routing]\nproviders = ["openai", "openai-compatible"]', "openai-compatible"),
    ],
)
def test_an_address_without_a_model_is_the_usual_models(project, config, owner):
    del project.env["HANDRAIL_MODEL"]
    project.configure(config)
    client, providers = project.connect(), ("openai-compatible", "openai", "anthropic")
    found = {p: resolve(client, {"base_url": URL}, model=f"{p}:picked")[1] for p in providers}
    assert found == dict.fromkeys(providers) | {owner: URL}


def test_a_profile_beats_a_default_and_loses_to_an_option_or_a_choice(project):
    project.configure(PROFILES)
    client = project.connect()
    for profile, model, expected in [
        ("own", None, ("openai:own", None)),
        ("own", "openai:picked", ("openai:picked", None)),  # at the profile's address
        ("far", "openai:picked", ("openai:picked", URL)),
        ("brief", None, ("openai:given", URL)),
        ("deleted", None, ("openai:given", URL)),
    ]:
        assert resolve(client, GIVEN, is_default=True, profile=profile, model=model) == expected
    assert resolve(client, GIVEN, profile="own") == ("openai:given", URL)
    assert resolve(client, {"base_url": URL}, profile="own") == ("openai:own", URL)

    for chosen, expected in [
        ({}, (None, "ask")),
        ({"profile": "own"}, ("high", "read-only")),
        ({"profile": "own", "effort": "low", "access": "auto"}, ("low", "auto")),
    ]:
        terms = client.call("terms/resolve", {"given": {}, **chosen})
        assert (terms["effort"], terms["access"]) == expected


def test_choosing_a_profile_replaces_only_the_choices_that_it_sets(project):
    project.configure(PROFILES)
    client, earlier = project.connect(), {"model": "ollama:a", "effort": "low", "access": "auto"}
    for name, kept in [("own", []), ("far", ["access"]), ("brief", [*earlier]), (None, [*earlier])]:
        client.call("choices/save", {"choices": {**earlier, "profile": "far"}})
        choices = client.call("choices/profile", {"name": name})
        assert choices == client.call("choices/read") and choices["profile"] == name
        assert [choice for choice in earlier if choices[choice]] == kept
