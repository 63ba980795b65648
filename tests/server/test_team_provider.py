"""The organization's models, through the real command, engine and server."""

import json

import pytest
from models.harness import READ_A
from models.sdk_types import check_request
from models.server import Server
from models.vendors import VENDORS, holds
from support.pictures import png
from support.scripted_model import Fail
from support.signing_in import sign_in
from support.team_models import PROVIDER_KEY, enable_model, set_budgets, settled_usage

READ_PICTURE = ("read_file", '{"path":"red.png"}')


@pytest.fixture
def member(project, team, org):
    """Signed in, with no key and no model of their own."""
    del project.env["HANDRAIL_MODEL"], project.env["HANDRAIL_BASE_URL"]
    nothing = Server()
    local_servers = ("OLLAMA_HOST", "LLAMA_CPP_BASE_URL", "LM_STUDIO_BASE_URL")
    project.env |= dict.fromkeys(local_servers, nothing.url)
    sign_in(project, team, org.member)
    yield project
    nothing.close()


def test_a_task_runs_in_every_wire_format_with_its_reasoning_and_images(member, org):
    member.write("a.py", "x = 1\n")
    member.write("red.png", png(255, 0, 0))
    for vendor in VENDORS.values():
        upstream, name = Server(), vendor.model.partition(":")[2]
        model = enable_model(org, vendor.serve(upstream), vendor.name, name, vendor.name)
        first = vendor.says("Looking.", [READ_A, READ_PICTURE], think=True)
        upstream.play(first, vendor.says("Done."))

        result = member.run(options=("--model", model, "--effort", "high", "--image", "red.png"))

        upstream.close()
        assert (result["status"], result["text"]) == ("done", "Done."), result
        assert (result["cost_usd"] is None) == (vendor.name in ("ollama", "openai-compatible"))
        before, after = upstream.requests
        assert holds(after.body, vendor.echo) and after.extends(before)
        assert b"x = 1" in after.raw
        check_request(vendor.name, after.body)
        assert PROVIDER_KEY in str(after.headers) and org.member.key not in str(after.headers)
        used = settled_usage(org, org.member, 2 * (list(VENDORS).index(vendor.name) + 1))
        [entry] = (entry for entry in used["models"] if entry["model"] == model)
        assert (entry["input_tokens"], entry["output_tokens"]) == (2000, 100)
        assert entry["cost_usd"] == pytest.approx(result["cost_usd"])


def test_the_models_are_listed_and_chosen_until_the_user_signs_out(member, org, model):
    name = enable_model(org, model, input_price=1, output_price=2, context_window=50_000)

    listing = json.loads(member.cli("models", "--json").stdout)

    [entry] = listing["models"]
    assert (entry["id"], entry["output_price"], entry["context_window"]) == (name, 2, 50_000)
    assert (listing["default"], entry["local"]) == (name, False)
    assert member.cli("setup", "--model", name).returncode == 0
    assert member.run("Hello.")["text"] == "Hello."
    assert (
        "does not offer team:local/x" in member.cli("run", "--model", "team:local/x", "Hi").stderr
    )

    member.cli("logout")
    assert json.loads(member.cli("models", "--json").stdout)["models"] == []
    refused = member.cli("run", "Hi")
    assert refused.returncode == 2 and "handrail login" in refused.stderr


def test_refusals_are_plain_and_final_and_a_providers_hiccup_is_retried(member, org, model):
    enable_model(org, model, input_price=1, output_price=2)

    assert member.run(Fail(529, headers={"Retry-After": "0"}), "Back.")["text"] == "Back."

    bad_key = member.run(Fail(401))
    assert bad_key["reason"] == (
        "The provider local refused the organization's key (401). An admin can enter another in "
        "the portal, under Models."
    )

    set_budgets(org, member=0)
    spent = member.run()
    assert (spent["status"], len(model.requests)) == ("failed", 3)
    assert spent["reason"].startswith("Your monthly budget of $0.00 has $0.00 left")
    assert spent["reason"].endswith("or wait for the next month.")


def test_someone_who_was_removed_is_told_so(member, org, model):
    name = enable_model(org, model)
    org.admin.ok("DELETE", f"{org.api}/members/{org.member.id}")

    assert "You are not a member" in member.cli("run", "--model", name, "Hi").stderr
    assert "Ask for an invitation" in member.cli("account", "organization").stderr
    assert not model.requests


def test_a_team_model_never_counts_as_local(member, org, model):
    name = enable_model(org, model)
    with (member.home / "config.toml").open("a") as file:
        file.write("\n[routing]\nlocal_only = true\n")

    refused = member.cli("run", "--model", name, "Hi")

    assert "No model is allowed" in refused.stderr and not model.requests
