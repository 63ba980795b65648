"""Handrail's models as other extensions use them, through a stand-in for the window."""

import json
import threading
from contextlib import closing

import pytest
from support.project import MODEL, wait_until
from support.scripted_model import Call, Fail, Say, ScriptedModel, call
from support.stand_in_window import StandInWindow, called, editor_model, said

SECRET = "walrus-7c1e9a4b2d6f"
PRICED = f'[models."{MODEL}"]\ninput_price = 100\noutput_price = 100\ncontext_window = 20000\n'
WEATHER = {"name": "weather", "description": "Tells it.", "parameters": {"type": "object"}}


def user(*parts):
    return {"role": "user", "parts": list(parts)}


def result_of(call_id, text):
    return {"type": "tool", "call_id": call_id, "name": "", "text": text}


class Borrower(StandInWindow):
    def __init__(self, project):
        super().__init__(project, editor_model("able"))
        self._usual = {"request": "r", "asker": "a.b", "folders": [str(project.root)], "choice": {}}

    def begin(self, *messages, **params):
        self.send("lm/ask", {**self._usual, "messages": messages or [user(said("Hi."))], **params})

    def ask(self, *messages, **params):
        self.begin(*messages, **params)
        return self.answer()

    def refusal(self, *messages, **params):
        return self.ask(*messages, **params)["error"]["message"]

    def received(self):
        return [self.parts.get() for _ in range(self.parts.qsize())]


@pytest.fixture
def borrower(project):
    return Borrower(project)


@pytest.fixture
def hold():
    event = threading.Event()
    yield event
    event.set()


def test_only_handrails_own_models_are_offered_or_served(project, borrower):
    project.configure(PRICED)
    limits = {"max_input_tokens": 16_000, "max_output_tokens": 4000}
    listed = borrower.call("lm/list", {})["result"]["models"]
    assert listed == [{"id": None, **limits}, {"id": MODEL, **limits}]
    for model in ("vscode:acme/able", "browser:gradio"):
        assert "only Handrail's own tasks" in borrower.refusal(choice={"model": model})
    assert not borrower.requests


def test_a_request_is_redacted_put_in_order_and_entered_in_the_ledger(project, model, borrower):
    project.configure(PRICED)
    project.write(".env", f"API_TOKEN={SECRET}\n")
    calls = [called("weather", city=[SECRET]), {**called("weather", city="Oslo"), "id": "c2"}]
    model.play(Say("And Rome?", [call("weather", city="Rome")]))
    answer = borrower.ask(
        {"role": "system", "parts": [said(f"Be brief, {SECRET}.")]},
        user(said(f"Mine is {SECRET[:9]}"), said(f"{SECRET[9:]}.")),
        {"role": "assistant", "parts": calls},
        user(said("Go on."), result_of("c2", "Snow"), result_of("c1", f"No {SECRET}")),
        tools=[{**WEATHER, "description": SECRET}],
        must_call=True,
    )
    assert answer["result"] == {"failure": None}
    *words, made = borrower.received()
    assert "".join(part["text"] for part in words) == "And Rome?"
    assert (made["name"], json.loads(made["arguments"])) == ("weather", {"city": "Rome"})
    [request] = model.requests
    assert SECRET[9:] not in json.dumps(request)
    roles = ["system", "user", "assistant", "tool", "tool", "user"]
    assert [message["role"] for message in request["messages"]] == roles
    assert model.results[1] == "Snow" and "calling one of" in request["messages"][0]["content"]
    assert project.connect().call("usage/read")["today"]["settled_usd"] == pytest.approx(0.011)


def test_an_extensions_day_has_the_cap_of_a_task_and_the_daily_cap_holds(project, model, borrower):
    def blocked_after(asker):
        for number in range(10):
            model.play(Say("Yes.", usage=(1000, 250)))
            if failure := borrower.ask(asker=asker)["result"]["failure"]:
                return number, failure["code"], failure["message"]
        raise AssertionError("no cap was met")

    project.configure(f"{PRICED}[spending]\nper_task = 0.5\nper_day = 0.7")
    count, code, message = blocked_after("first.one")
    assert count and code == "Blocked" and "what first.one may use in a day" in message
    count, _, message = blocked_after("second.one")
    assert count and "Today's cap is reached" in message and "--per-day" in message
    assert len(model.requests) * 0.125 <= 0.7


def test_the_default_is_the_model_of_the_chosen_profile_at_its_address(project, model, borrower):
    with closing(ScriptedModel()) as private:
        project.configure(
            f'[profiles.private]\nmodel = "{MODEL}"\nbase_url = "{private.url}"\n'
            'key_variable = "PRIVATE_PASS"\n'
        )
        assert "takes its key from PRIVATE_PASS" in borrower.refusal(profile="private")
        project.env["PRIVATE_PASS"] = SECRET
        answer = Borrower(project).ask(user(said(f"Is it {SECRET}?")), profile="private")
        assert answer["result"] == {"failure": None}
        assert len(private.requests) == 1 and not model.requests
        assert SECRET not in json.dumps(private.requests)


@pytest.mark.parametrize("choices", [{"model": MODEL}, {"profile": "small"}])
def test_the_default_has_the_limits_of_the_model_that_was_chosen(project, borrower, choices):
    project.configure(f'{PRICED}[profiles.small]\nmodel = "{MODEL}"')
    borrower.call("choices/save", {"choices": choices})
    listed = borrower.call("lm/list", {"model": "openai-compatible:other"})["result"]["models"]
    assert listed[0] == {"id": None, "max_input_tokens": 16_000, "max_output_tokens": 4000}


def test_a_reply_that_is_cut_off_does_not_pass_for_a_whole_one(model, borrower):
    model.play(Say("def half(", finish="length"))
    assert "cut off at the output limit" in borrower.refusal()


def test_routing_restrictions_hold(project, model, borrower):
    project.configure('[routing]\nproviders = ["ollama"]')
    assert "No model is allowed" in borrower.refusal() and not model.requests


def test_bad_requests_are_refused_before_anything_is_sent(project, model, borrower):
    project.configure(PRICED)
    unanswered = {"role": "assistant", "parts": [called("weather")]}
    listed = {"role": "assistant", "parts": [{**called("weather"), "arguments": "[]"}]}
    text_as_image = {"type": "image", "media_type": "image/png", "data": "aGk="}
    for message, cause in [
        (unanswered, "'c1' has no result"),
        (listed, "is not an object"),
        (user(said("Hi."), result_of("c9", "")), "'c9' answers no call"),
        (user(said("word " * 20_000)), "about 25,000 tokens"),
        (user(text_as_image), "not a PNG"),
        (user(), "has no message"),
    ]:
        assert cause in borrower.refusal(message)
    assert not model.requests


def test_no_text_is_doubled_and_no_broken_call_is_passed_on(model, borrower):
    model.play(Fail(429, headers={"Retry-After": "0"}), Say("Half", drop=True))
    assert "broke off" in borrower.refusal()
    assert borrower.received() == [said("Half")] and len(model.requests) == 2
    model.play(Call("weather", '{"city": '))
    assert "cannot be used" in borrower.refusal(tools=[WEATHER]) and not borrower.received()


@pytest.mark.parametrize("closes", [False, True])
def test_stopping_or_closing_the_window_ends_the_request(project, model, borrower, hold, closes):
    def today():
        return observer.call("usage/read")["today"]

    project.configure(PRICED)
    observer = project.connect()
    model.play(Say("Half", hold=hold))
    borrower.begin()
    borrower.parts.get(timeout=60)
    assert today()["reserved_usd"]
    borrower.close() if closes else borrower.send("lm/stop", {"request": "r"})
    wait_until(lambda: not today()["reserved_usd"])
    assert today()["unresolved_usd"]
