"""Trials and paid plans, against a mock of Stripe."""

import threading
import time
from datetime import datetime, timedelta

import pytest
from sqlalchemy import update
from support.hosted import HostedChat, make_agent
from support.scripted_model import Say, call
from support.signing_in import sign_in
from support.stripe_mock import DAY, Stripe
from support.team_models import ask, chat_path, chat_request, enable_model, settled_usage
from support.webhooks import EXECUTE, STREAM
from support.workflows import Flow, chain

from handrail.server.database import now
from handrail.server.plans.tables import Plan, Trial
from handrail.server.vault import digest

UPDATED = "customer.subscription.updated"


@pytest.fixture(scope="module")
def stripe():
    mock = Stripe()
    yield mock
    mock.close()


@pytest.fixture(scope="module")
def shop(start_team, stripe):
    with start_team(**stripe.options) as team:
        yield team


@pytest.fixture
def lapsed(shop):
    org = shop.organization()
    end_trial(org)
    return org


def plan(org):
    return org.member.ok("GET", f"{org.api}/plan")


def end_trial(org, ago=timedelta(0)):
    plan(org)
    with org.team.db() as db:
        db.execute(update(Plan).filter_by(org_id=org.id).values(trial_ends_at=now() - ago))
        db.execute(update(Trial).filter_by(owner=digest(org.owner.email)).values(ends_at=now()))


def checkout(org, interval="month"):
    return org.owner.ok("POST", f"{org.api}/plan/checkout", {"interval": interval})["url"]


def tell(org, event):
    assert org.team.anonymous().post(**event).status_code == 204


def buy(org, stripe, interval="month"):
    subscription = stripe.pay(checkout(org, interval))
    tell(org, stripe.event("customer.subscription.created", subscription))
    return subscription


def test_plans_are_off_by_default(team, org, stripe):
    assert plan(org)["state"] == "off"
    assert org.owner.post(f"{org.api}/plan/checkout", json={"interval": "year"}).status_code == 409
    assert team.anonymous().post(**stripe.event(UPDATED, {})).status_code == 409


def test_a_server_on_which_nobody_could_pay_does_not_start(start_team):
    team = start_team(plans=1, wait=False)

    assert team.process.wait(120) == 2
    assert "HANDRAIL_SERVER_STRIPE_KEY" in team.log


def test_the_trial_begins_with_the_first_use_and_needs_no_card(shop, model):
    org = shop.organization()
    enable_model(org, model)

    assert ask(org, org.member).status_code == 200

    began_by, trial = now(), plan(org)
    assert (trial["state"], trial["summary"]) == ("trial", "Trial: 7 days left")
    assert datetime.fromisoformat(trial["ends_at"]) < began_by + timedelta(days=7)


def test_the_trial_also_begins_with_a_message_to_a_hosted_agent(shop, model):
    org = shop.organization()

    assert HostedChat(org, make_agent(org, model)).ask("Hello.")["status"] == "done"

    began_by = now()
    assert datetime.fromisoformat(plan(org)["ends_at"]) < began_by + timedelta(days=7)


def test_a_new_organization_does_not_renew_its_owners_trial(lapsed):
    made = lapsed.owner.ok("POST", "/api/orgs", {"name": "Again"})

    assert lapsed.owner.ok("GET", f"/api/orgs/{made['id']}/plan")["state"] == "expired"


def test_after_expiry_a_task_is_refused_plainly_and_own_models_work(shop, project, model):
    org = shop.organization()
    options = ("--model", enable_model(org, model))
    sign_in(project, shop, org.member)
    assert project.run("Hello.", options=options)["status"] == "done"
    end_trial(org)

    refused = project.run(options=options)

    assert (refused["status"], len(model.requests)) == ("failed", 1)
    assert refused["reason"].startswith("The trial ended on ")
    assert settled_usage(org, org.member, 1)["requests"] == 1
    assert project.run("My own model.")["status"] == "done"


def test_a_task_that_is_under_way_at_expiry_finishes(shop, project, model):
    org = shop.organization()
    name, hold = enable_model(org, model), threading.Event()
    sign_in(project, shop, org.member)
    first = Say("Looking.", [call("read_file", path="a.txt")], hold=hold)
    task = project.start(first, "Finished.", model=name)
    model.wait_for_requests(1)

    end_trial(org)
    hold.set()

    result = task.result()
    assert (result["status"], result["text"]) == ("done", "Finished."), result


def test_whatever_a_task_claims_it_has_an_hour_after_the_end(lapsed, stripe, model):
    enable_model(lapsed, model)

    def status(began):
        headers = {"Handrail-Task-Began": str(began)}
        reply = lapsed.member.post(chat_path(lapsed), json=chat_request(), headers=headers)
        return reply.status_code

    end_trial(lapsed, ago=timedelta(minutes=30))
    assert [status(began) for began in (0, time.time(), 1e300, "nan")] == [200, 402, 402, 422]
    end_trial(lapsed, ago=timedelta(minutes=61))
    assert status(0) == 402

    subscription = buy(lapsed, stripe)
    for minutes, expected in ((30, 200), (61, 402)):
        subscription |= {"status": "canceled", "ended_at": int(time.time() - 60 * minutes)}
        tell(lapsed, stripe.event("customer.subscription.deleted", subscription))
        assert (status(0), status(time.time())) == (expected, 402)


def test_after_expiry_a_hosted_agent_takes_no_message_and_its_chat_stays(shop, model):
    org = shop.organization()
    chat = HostedChat(org, make_agent(org, model))
    assert chat.ask("Hello.")["status"] == "done"
    end_trial(org)

    refused = org.member.post(f"{chat.path}/messages", json={"command_id": "second", "text": "Hi"})

    assert (refused.status_code, refused.json()["error"]["code"]) == (402, "plan_expired")
    assert [item["text"] for item in chat.items("answer")] == ["Done."]


@pytest.mark.parametrize(("interval", "days"), [("month", 30), ("year", 365)])
def test_a_plan_is_bought_and_renewed(lapsed, stripe, model, interval, days):
    enable_model(lapsed, model)
    subscription = stripe.pay(checkout(lapsed, interval))
    stripe.begin_period(subscription, days_ago=days)
    assert ask(lapsed, lapsed.member).status_code == 402

    tell(lapsed, stripe.event("checkout.session.completed", [*stripe.sessions.values()][-1]))
    assert ask(lapsed, lapsed.member).status_code == 200
    stripe.begin_period(subscription, days_ago=0)
    tell(lapsed, stripe.event(UPDATED, subscription))

    found = plan(lapsed)
    renewal = datetime.fromisoformat(found["ends_at"])
    assert renewal.timestamp() == subscription["items"]["data"][0]["current_period_end"]
    assert (found["state"], found["interval"], found["renews"]) == ("active", interval, True)
    assert found["summary"].endswith(f"ly plan: renews on {renewal.day} {renewal:%B %Y}")
    assert subscription["customer"] in lapsed.owner.ok("POST", f"{lapsed.api}/plan/billing")["url"]


def test_a_cancelled_plan_runs_to_its_end_and_can_be_resumed(lapsed, stripe):
    subscription = buy(lapsed, stripe)

    cancelled = lapsed.owner.ok("POST", f"{lapsed.api}/plan/cancel")
    assert (cancelled["state"], cancelled["renews"]) == ("active", False)
    subscription["cancel_at"] = int(time.time() + DAY)
    assert lapsed.owner.ok("POST", f"{lapsed.api}/plan/resume")["renews"]

    subscription |= {"status": "canceled", "ended_at": int(time.time())}
    tell(lapsed, stripe.event("customer.subscription.deleted", subscription))
    assert plan(lapsed)["summary"].startswith("The plan ended on ")
    buy(lapsed, stripe, "year")
    assert (plan(lapsed)["state"], plan(lapsed)["interval"]) == ("active", "year")


def test_a_repeated_or_late_event_does_not_revive_a_plan(lapsed, stripe):
    subscription = stripe.pay(checkout(lapsed))
    old = stripe.event(UPDATED, subscription)
    subscription["status"] = "canceled"

    for event in (stripe.event("customer.subscription.deleted", subscription), old, old):
        tell(lapsed, event)

    assert plan(lapsed)["state"] == "expired"


def test_a_slow_answer_from_stripe_does_not_replace_a_newer_one(lapsed, stripe):
    subscription = buy(lapsed, stripe)

    def cancel_meanwhile():
        subscription["status"] = "canceled"
        tell(lapsed, stripe.event("customer.subscription.deleted", subscription))

    stripe.before_answer = cancel_meanwhile
    tell(lapsed, stripe.event(UPDATED, subscription))

    assert plan(lapsed)["state"] == "expired"


def test_an_event_that_stripe_has_not_just_signed_changes_nothing(shop, lapsed, stripe):
    subscription = stripe.pay(checkout(lapsed))
    good = stripe.event(UPDATED, subscription)

    for event in (
        stripe.event(UPDATED, subscription, secret="whsec_another"),
        stripe.event(UPDATED, subscription, age=3600),
        good | {"content": good["content"] + " "},
        good | {"content": b"\xff"},
        good | {"headers": {}},
    ):
        assert shop.anonymous().post(**event).status_code == 400
    tell(lapsed, stripe.event("invoice.paid", {"object": "invoice", "customer": "cus_of_a_shop"}))

    assert plan(lapsed)["state"] == "expired"


def test_a_failed_renewal_has_three_days_of_grace(lapsed, stripe):
    subscription = buy(lapsed, stripe)
    invoice = {"object": "invoice", "customer": subscription["customer"]}

    def after(kind, status, days_ago):
        subscription["status"] = status
        stripe.begin_period(subscription, days_ago)
        tell(lapsed, stripe.event(kind, invoice))
        return plan(lapsed)["state"]

    assert after("invoice.payment_failed", "past_due", 2) == "past_due"
    assert after("invoice.payment_failed", "past_due", 4) == "expired"
    assert after("invoice.paid", "active", 4) == "active"
    assert after("invoice.paid", "active", 34) == "expired"  # and no word of a renewal


def test_a_first_payment_that_fails_buys_nothing(lapsed, stripe):
    subscription = stripe.pay(checkout(lapsed), status="incomplete")

    tell(lapsed, stripe.event("customer.subscription.created", subscription))

    assert (plan(lapsed)["state"], plan(lapsed)["has_subscription"]) == ("expired", False)


def test_nobody_pays_twice_even_if_no_event_comes(lapsed, stripe):
    first, second = checkout(lapsed), checkout(lapsed, "year")
    assert stripe.sessions[first.rpartition("/")[2]]["status"] == "expired"
    stripe.pay(second)

    third = lapsed.owner.post(f"{lapsed.api}/plan/checkout", json={"interval": "month"})

    assert third.status_code == 409
    assert plan(lapsed)["state"] == "active"


def test_a_renewal_of_which_no_event_came_is_found_on_the_way_to_the_invoices(lapsed, stripe):
    subscription = buy(lapsed, stripe)
    stripe.begin_period(subscription, days_ago=34)
    tell(lapsed, stripe.event(UPDATED, subscription))
    stripe.begin_period(subscription, days_ago=4)
    assert plan(lapsed)["state"] == "expired"

    lapsed.owner.ok("POST", f"{lapsed.api}/plan/billing")

    assert plan(lapsed)["state"] == "active"


def test_an_event_that_cannot_be_checked_is_left_for_stripe_to_repeat(
    shop, lapsed, stripe, monkeypatch
):
    event = stripe.event(UPDATED, stripe.pay(checkout(lapsed)))
    with monkeypatch.context() as patch:
        patch.setattr(stripe, "is_down", True)
        failed = shop.anonymous().post(**event)

    assert failed.status_code == 424
    assert stripe.key not in failed.text + shop.log
    tell(lapsed, event)
    assert plan(lapsed)["state"] == "active"


def test_a_workflow_can_begin_the_trial_and_is_refused_after_it(shop):
    org = shop.organization()
    called = {"workflow_id": Flow(org, chain()).id}
    assert org.member.ok("POST", EXECUTE, called)["status"] == "success"

    end_trial(org)

    for route in (EXECUTE, STREAM):
        reply = org.member.post(route, json=called)
        assert reply.status_code == 402 and "choose a plan" in reply.json()["error"]
