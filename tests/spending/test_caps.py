"""No cap is passed, whoever spends."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from spending.billing import HOSTED, PRICES, Bill, counted, resume, usage
from support.project import MODEL
from support.scripted_model import Say, call

STEP = call("list_files")


def subagents(number):
    return call("subagents", tasks=[{"objective": f"Part {n}."} for n in range(number)])


def test_eight_parallel_subagents_under_a_one_dollar_cap_never_pass_it(paid, model):
    bill, seen, observer, turn = Bill(), [], paid.connect(), threading.Lock()
    three_at_once = threading.Barrier(3, timeout=60)

    def child(request):
        with turn:
            seen.append(observer.call("usage/read", {})["today"])
            is_early = len(seen) <= 3
        if is_early:
            three_at_once.wait()
        return bill.dearest(request)

    result = paid.run(subagents(8), *[child] * 200, options=["--max-cost", "1"])

    assert (result["status"], result["cap"]) == ("paused", "task")
    assert max(map(counted, seen)) <= 1 and max(s["reserved_usd"] for s in seen) > 0.3
    today = usage(paid)["today"]
    assert 0.9 < bill.total < today["settled_usd"] <= 1
    assert (today["reserved_usd"], today["settled_usd"]) == (0, pytest.approx(result["cost_usd"]))


def test_subagents_wait_for_each_others_reservations_and_all_finish(paid, model):
    result = paid.run(subagents(8), options=["--max-cost", "0.2"])
    assert result["status"] == "done" and len(model.requests) == 10
    assert {request["max_tokens"] for request in model.requests} == {8192}


def test_the_task_cap_spans_resumes_and_is_raised_by_a_new_one(paid, model):
    bill = Bill()
    first = paid.run(*[bill.dearest] * 99, options=["--max-cost", "0.3"])
    assert "--max-cost 1" in first["reason"] and first["raise_to"] == 1 and bill.total <= 0.3
    sent = len(model.requests)
    assert resume(paid, first["chat"])["cap"] == "task" and len(model.requests) == sent
    assert resume(paid, first["chat"], max_cost=0.6)["cap"] == "task"
    assert 0.5 < bill.total <= 0.6
    assert paid.run("Fresh.", options=["--continue", "--max-cost", "0.3"])["status"] == "done"


def test_a_paid_model_has_a_cap_by_default(paid):
    bill = Bill()
    result = paid.run(*[bill.dearest] * 200)
    assert "cap of $10.00" in result["reason"] and 9 < bill.total <= 10


@pytest.mark.parametrize("period", ["day", "month"])
def test_workspaces_that_run_at_once_share_the_cap(paid, model, tmp_path, period):
    paid.configure(f"{PRICES}[spending]\nper_{period} = 1.0")
    folders, bill = [tmp_path / name for name in "abc"], Bill()
    model.play(*[bill.dearest] * 200)

    def run(folder):
        folder.mkdir()
        return paid.cli("run", "Go.", cwd=folder)

    with ThreadPoolExecutor() as pool:
        ended = list(pool.map(run, folders))
    assert [done.returncode for done in ended] == [3, 3, 3]
    assert all(f"handrail usage --per-{period} 2" in done.stderr for done in ended)
    assert 0.9 < bill.total <= 1
    paid.cli("usage", f"--per-{period}", "2")
    assert paid.run("Fine.")["status"] == "done"


def test_a_cap_that_is_lowered_holds_for_a_running_task(paid, model):
    def lower(request):
        paid.configure(f"{PRICES}[spending]\nper_day = 0")
        return STEP

    assert paid.run(lower)["cap"] == "day" and len(model.requests) == 1


def test_a_cap_too_small_for_one_request_sends_nothing(paid, model):
    result = paid.run(options=["--max-cost", "0.001"])
    assert (result["cap"], result["cost_usd"], model.requests) == ("task", 0, [])


def test_the_notes_of_a_compaction_are_reserved_and_paid_for(paid, model):
    paid.configure(f"{PRICES}context_window = 8000\n")
    held, observer = [], paid.connect()

    def step(request):
        if "tools" in request:
            return "Done." if held else Say("Some words. " * 200, [STEP])
        held.append(observer.call("usage/read", {})["today"]["reserved_usd"])
        return "Notes."

    assert paid.run(*[step] * 60)["status"] == "done"
    assert held[0] > 0 and usage(paid)["total"]["requests"] == len(model.requests)


def test_an_unknown_price_stays_unknown_and_tokens_are_capped(paid, model):
    paid.configure("")
    result = paid.run(*[Say(calls=[STEP], usage=(6_000_000, 10))] * 9)
    assert (result["cap"], result["cost_usd"], len(model.requests)) == ("tokens", None, 3)
    assert usage(paid)["total"]["cost"] == "unknown"
    assert "--tokens-per-task 40000000" in result["reason"]
    paid.cli("usage", "--tokens-per-task", "40000000")
    model.play("Done.")
    assert resume(paid, result["chat"])["status"] == "done"


def test_a_cap_in_dollars_is_not_promised_for_an_unknown_price(paid, model):
    paid.configure("")
    result = paid.run(options=["--max-cost", "5"])
    assert (result["status"], result["cap"], model.requests) == ("paused", None, [])
    assert f"price of {HOSTED} is unknown" in result["reason"]


def test_a_local_model_has_no_cap_and_gets_no_output_limit(project, model):
    project.configure("[spending]\nper_day = 0\ntokens_per_task = 1")
    assert project.run(STEP, options=["--max-cost", "0"])["status"] == "done"
    assert "max_tokens" not in model.requests[-1]


def test_a_local_model_with_prices_has_only_the_caps_that_the_user_sets(project):
    project.configure(PRICES.replace(HOSTED, MODEL))
    bill = Bill()
    assert project.run(*[bill.dearest] * 99, options=["--max-cost", "0.5"])["cap"] == "task"
    assert 0.4 < bill.total <= 0.5
    assert project.run(*[bill.dearest] * 8)["status"] == "done" and bill.total > 10


def test_the_output_limit_fits_what_is_left_of_the_window(project, model):
    project.configure(f'[models."{MODEL}"]\ncontext_window = 16000\nmax_output_tokens = 16000')
    project.run(prompt="word " * 3000)
    assert 8000 <= model.requests[0]["max_tokens"] < 16000 - 3750


@pytest.mark.parametrize("tokens", [-(10**6), 10**25])
def test_an_impossible_count_of_tokens_earns_no_credit(paid, tokens):
    result = paid.run(Say("Done.", usage=(tokens, tokens)))
    assert result["status"] == "done"
    assert result["cost_usd"] > 0 and counted(usage(paid)["today"]) > 0
