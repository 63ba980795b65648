"""Monthly budgets hold, whatever is in flight and wherever."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice

import pytest
from models.server import Server
from models.vendors import anthropic
from sqlalchemy import update
from support.scripted_model import Say
from support.team_models import (
    ask,
    chat_path,
    chat_request,
    enable_model,
    set_budgets,
    settled_usage,
)

from handrail.server.database import now
from handrail.server.gateway.tables import Hold, Spending

# A thousand tokens of output cost one dollar.
PRICES = {"input_price": 0, "output_price": 1000}


def test_a_members_budget_shortens_the_reply_and_then_refuses_only_that_member(org, model):
    enable_model(org, model, **PRICES)
    set_budgets(org, member=1)
    model.play(Say("Much.", usage=(100, 800)))

    assert ask(org, org.member, max_tokens=5000).status_code == 200
    settled_usage(org, org.member, 1)
    refused = ask(org, org.member)

    assert [request["max_tokens"] for request in model.requests] == [1000]
    assert refused.status_code == 402
    assert "Your monthly budget of $1.00 has $0.20 left" in refused.json()["error"]["message"]
    assert ask(org, org.admin).status_code == 200
    org.admin.ok("PUT", f"{org.api}/budgets/members/{org.member.id}", {"usd": 2})
    assert ask(org, org.member).status_code == 200
    assert settled_usage(org, org.member, 2)["budget_usd"] == 2
    org.admin.ok("PUT", f"{org.api}/budgets/members/{org.member.id}", {"usd": None})
    assert ask(org, org.member).status_code == 402


def test_the_organizations_budget_binds_everyone_until_the_next_month(team, org, model):
    enable_model(org, model, **PRICES)
    set_budgets(org, organization=1, member=50)
    model.play(Say("Much.", usage=(100, 1000)))
    ask(org, org.member)
    settled_usage(org, org.member, 1)

    assert "The organization's monthly budget" in ask(org, org.owner).text

    with team.db() as db:
        db.execute(update(Spending).filter_by(org_id=org.id).values(month="2001-01"))
    assert ask(org, org.owner).status_code == 200


def test_an_unknown_price_cannot_dodge_a_budget_but_a_free_model_runs(org, model):
    enable_model(org, model)
    set_budgets(org, member=0)

    assert ask(org, org.member).json()["error"]["code"] == "price_unknown"
    assert not model.requests

    free = {"name": "scripted", "input_price": 0, "output_price": 0}
    org.admin.ok("PUT", f"{org.api}/providers/local/models", free)
    assert ask(org, org.member).status_code == 200


def test_a_small_image_is_reserved_at_what_an_image_can_cost(org, model):
    enable_model(org, model, input_price=100, output_price=0)
    set_budgets(org, member=1)
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}

    assert (
        ask(org, org.member, messages=[{"role": "user", "content": [picture]}]).status_code == 402
    )
    assert ask(org, org.member).status_code == 200


def test_a_shortened_reply_still_has_room_beside_its_thinking(org):
    upstream = Server()
    enable_model(org, upstream.url, "anthropic", **PRICES)
    set_budgets(org, member=4)
    upstream.play(anthropic("Short."))
    body = chat_request(max_tokens=8000, thinking={"type": "enabled", "budget_tokens": 6000})

    org.member.post(f"{org.api}/gateway/local/v1/messages", json=body)

    upstream.close()
    sent = upstream.requests[0].body
    assert (sent["max_tokens"], sent["thinking"]["budget_tokens"]) == (4000, 2048)


def crowd(org, model, nodes):
    """Twelve requests of one dollar each meet a budget of three and a half."""
    enable_model(org, model, **PRICES)
    set_budgets(org, organization=3.5)
    hold = threading.Event()
    model.play(*[Say("Much.", hold=hold, usage=(100, 1000))] * 12)
    callers = [org.owner.at(nodes[number % len(nodes)]) for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        asked = [pool.submit(ask, org, caller, max_tokens=1000) for caller in callers]
        turned_away = [reply.result().status_code for reply in islice(as_completed(asked), 9)]
        hold.set()

    assert turned_away == [429] * 9
    assert len(model.requests) == 3
    assert settled_usage(org, org.owner, 3)["spent_usd"] == pytest.approx(3)


def test_requests_at_once_do_not_overspend(team, org, model):
    crowd(org, model, [team])


def test_requests_at_once_on_two_nodes_do_not_overspend(cluster, model):
    crowd(cluster.first.organization(), model, [cluster.first, cluster.second])


def test_what_a_dead_node_had_reserved_is_settled_by_another(cluster, model):
    org = cluster.first.organization()
    enable_model(org, model, **PRICES)
    model.play(Say("Much.", hold=(hold := threading.Event())))
    body = chat_request(max_tokens=2000)
    with org.member.at(cluster.second).stream("POST", chat_path(org), json=body):
        cluster.second.kill()
    hold.set()
    assert org.member.ok("GET", f"{org.api}/usage/me")["reserved_usd"] == pytest.approx(2)

    with cluster.first.db() as db:  # in place of waiting for a minute
        db.execute(update(Hold).filter_by(org_id=org.id).values(expires_at=now()))
    cluster.revive()

    usage = settled_usage(org, org.member, 1)
    assert (usage["unresolved_usd"], usage["reserved_usd"]) == (pytest.approx(2), 0)


def test_a_budget_is_a_plain_amount_for_a_member_of_this_organization(team, org):
    path = f"{org.api}/budgets"
    stranger = team.organization().owner

    assert org.admin.put(f"{path}/members/{stranger.id}", json={"usd": 1}).status_code == 404
    for usd in ("-1", "NaN", "1e400"):
        body = f'{{"organization_usd": {usd}, "member_usd": null}}'
        reply = org.admin.put(path, content=body, headers={"Content-Type": "application/json"})
        assert reply.status_code == 422
    assert org.admin.ok("GET", path) == {"organization_usd": None, "member_usd": None}
