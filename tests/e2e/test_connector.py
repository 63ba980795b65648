"""The connector in a plain Chromium, on Gradio's own page. All tests share the browser."""

import html
import json
import shutil
import sys
import time

import pytest
from playwright.sync_api import expect
from support.chat_pages.browser import connector_browser
from support.chat_pages.gradio_site import COOKIE, fenced_call, gradio_site
from support.chat_pages.install import CHECKOUT
from support.chat_pages.plain_site import PAGE, PlainSite
from support.pictures import png
from support.project import wait_until
from support.scripted_model import Fail, Say, ScriptedModel
from support.web import redirect, reply

import handrail

pytestmark = pytest.mark.e2e

AWKWARD = (
    'def quote(text):\n\treturn f"```{text}``` and `{text}`"  \n\n\n'
    f"LONG = {'*a_b* <b>&amp;</b> $$x$$ é😀 ' * 200!r}\nESCAPED = '\\\\n \\t'\n"
)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    model = ScriptedModel()
    with (
        gradio_site(model, tmp_path_factory.mktemp("gradio")) as gradio,
        connector_browser(tmp_path_factory.mktemp("connector").resolve(), model) as (made, browser),
    ):
        yield made, browser, gradio
    model.close()


@pytest.fixture
def project(shared):
    shared[0].model.play()
    shared[0].model.requests.clear()
    return shared[0]


@pytest.fixture
def browser(shared):
    yield shared[1]
    shared[1].close_tabs("http://")


@pytest.fixture
def gradio(shared, project, browser):
    """Its address, with the connector paired for it."""
    if [(each["site"], each["state"]) for each in paired(project)] != [("gradio", "ready")]:
        pair(project, browser, "Gradio chat", shared[2])
    return shared[2]


@pytest.fixture
def plain(project, browser):
    with PlainSite() as site:
        pair(project, browser, site.adapter["title"], site.url, site.adapter)
        yield site


def pair(project, browser, title, address, adapter=None):
    project.cli("connector", "unpair")
    with browser.user() as user:
        if adapter:
            expect(user.save_adapter(adapter)).to_contain_text("Saved")
        user.pair(project, title, address)


def paired(project):
    return json.loads(project.cli("connector", "status", "--json").stdout)["paired"]


def resume(project, chat):
    done = project.cli("tasks", "resume", chat, "--json", "--access", "full")
    return json.loads(done.stdout.splitlines()[-1])


def wait_for_text(task, text):
    while text not in json.dumps(task.client.next_event(), ensure_ascii=False):
        pass


def assert_paused(result, cause):
    assert result["status"] == "paused", result
    assert cause in result["reason"]


def test_a_task_edits_and_runs_a_test_and_code_arrives_unchanged(project, gradio):
    project.write("calc.py", "def add(a, b):\n\treturn a - b\n")
    project.write(
        "test_calc.py", "from calc import add\nassert add(1, 2) == 3\nprint('all good')\n"
    )
    result = project.run(
        "I will look first.\n\n" + fenced_call("read_file", path="calc.py"),
        fenced_call(
            "edit_file", path="calc.py", old_text="\treturn a - b", new_text="\treturn a + b"
        ),
        fenced_call("write_file", path="awkward.py", content=AWKWARD),
        fenced_call("run", command=f"{sys.executable} test_calc.py"),
        "It **adds** now.",
        prompt=f"Fix the sum. Keep this:\n{AWKWARD}Thanks.",
    )
    assert (result["status"], result["text"]) == ("done", "It **adds** now.")
    assert project.read("calc.py") == b"def add(a, b):\n\treturn a + b\n"
    assert project.read("awkward.py") == AWKWARD.encode()
    assert [command["exit_code"] for command in result["commands"]] == [0]

    given = project.model.requests
    assert [request["earlier"] for request in given] == [0, 1, 2, 3, 4]
    assert ["Fix the sum." in request["text"] for request in given] == [True] + [False] * 4
    assert AWKWARD in given[0]["text"]
    assert "all good" in given[4]["text"]


def test_a_reply_streams_and_comes_back_as_the_markdown_that_was_written(project, gradio, hold):
    written = (
        "## Plan\n\nUse *one* `` ` `` and [a link](https://example.invalid/a), for $$a^2$$.\n\n"
        "3. third\n4. fourth\n\n> quoted\n\n"
        f'````python\nfence = "```"\n\n\nif a < b:  \n    c = "{"long " * 500}"\n````\n\nThe end.'
    )
    task = project.start(Say(written, hold=hold), model="browser:gradio")
    wait_for_text(task, "Plan")
    hold.set()
    assert task.result()["text"] == written


def test_attachments_and_images_travel_byte_for_byte(project, gradio):
    red, green, drawn = png(255, 0, 0), png(0, 255, 0), png(0, 0, 255, side=300)
    options = ["--image", project.write("red.png", red), "--image", project.write("g.png", green)]
    result = project.run(Say("Here.", images=[drawn]), options=options)
    assert (result["status"], result["text"]) == ("done", "Here.")
    assert list(project.model.requests[0]["files"].values()) == [red.hex(), green.hex()]
    (saved,) = result["files"]
    assert project.read(saved["path"]) == drawn


def test_a_closed_tab_pauses_and_resuming_rebuilds(project, browser, gradio, hold):
    first = fenced_call("write_file", path="once.txt", content="1")
    task = project.start(first, Say("Half", hold=hold), prompt="Write it.", model="browser:gradio")
    project.model.wait_for_requests(2)
    browser.close_tabs(gradio)
    assert_paused(task.result(), "was closed")
    task.client.close()

    project.model.play("Finished.")
    assert resume(project, task.chat)["text"] == "Finished."
    rebuilt = project.model.requests[2]
    assert rebuilt["earlier"] == 0
    assert "Write it." in rebuilt["text"] and "once.txt" in rebuilt["text"]


def test_a_conversation_that_the_page_lost_is_rebuilt(project, browser, gradio):
    project.run("Noted.", prompt="Remember the walrus.")
    with browser.user() as user:
        user.tab(gradio).reload()
    assert project.run("A walrus.", prompt="What?", options=["--continue"])["text"] == "A walrus."
    assert len(project.model.requests) == 2
    assert "Remember the walrus." in project.model.requests[1]["text"]


def test_stop_presses_the_pages_own_button(project, browser, gradio, hold):
    task = project.start(Say("Half", hold=hold), model="browser:gradio")
    wait_for_text(task, "Half")
    with browser.user() as user:
        page = user.tab(gradio)
        page.get_by_role("button", name="Stop").evaluate(
            "button => button.addEventListener('click', () => (document.title = 'Stopped'))"
        )
        task.stop()
        expect(page).to_have_title("Stopped")
    assert task.result()["status"] == "cancelled"


def test_a_reply_that_the_user_stops_in_the_page_is_not_whole(project, browser, gradio, hold):
    task = project.start(Say("Half", hold=hold), model="browser:gradio")
    wait_for_text(task, "Half")
    with browser.user() as user:
        page = user.tab(gradio)
        page.bring_to_front()
        page.get_by_role("button", name="Stop").click()
    assert_paused(task.result(), "did not finish")


@pytest.mark.parametrize(
    ("message", "cause"), [("Your usage limit is reached", "usage limit"), ("Oops", "an error")]
)
def test_an_error_in_the_page_pauses_until_the_user_resumes(project, gradio, message, cause):
    result = project.run(Fail(429, message), "Back.")
    assert_paused(result, cause)
    assert len(project.model.requests) == 1
    assert resume(project, result["chat"])["text"] == "Back."


def test_signing_in_is_left_to_the_user(project, browser, shared):
    private = f"{shared[2]}/private/"
    pair(project, browser, "Gradio chat", private)
    result = project.run("Welcome.")
    assert_paused(result, "sign in")
    with browser.user() as user:
        page = user.tab(private)
        page.bring_to_front()
        page.get_by_label("username").fill("user")
        page.get_by_label("password").fill("password")
        page.get_by_role("button", name="Login").click()
        expect(page.get_by_test_id("textbox")).to_be_visible()
    assert resume(project, result["chat"])["text"] == "Welcome."
    project.cli("connector", "unpair")


def test_no_cookie_reaches_the_engine(project, browser, gradio):
    result = project.run(f"Look: ![token]({gradio}/session)")
    assert "could not be read: 1" in result["text"]
    with browser.user() as user:
        assert [each["value"] for each in user.context.cookies(gradio)].count(COOKIE) == 2
        granted = user.options().evaluate("chrome.permissions.getAll()")
    assert sorted(granted["permissions"]) == ["alarms", "scripting", "storage"]
    assert granted["origins"] == [f"{gradio}/*"]
    kept = [
        file for top in (project.home, project.root) for file in top.rglob("*") if file.is_file()
    ]
    assert any(b"could not be read" in file.read_bytes() for file in kept if ".db" in file.name)
    assert not [file for file in kept if COOKIE.encode() in file.read_bytes()]


def test_a_web_page_can_neither_pair_nor_prompt(project, browser, gradio):
    assert project.run("Hello.")["status"] == "done"
    value = project.cli("connector", "pair").stdout.strip()
    script = """async ([port, extension]) => ({
        socket: await new Promise((resolve) => {
            const socket = new WebSocket(`ws://127.0.0.1:${port}/connector`);
            socket.onopen = () => resolve("open");
            socket.onerror = () => resolve("refused");
        }),
        messaging: typeof window.chrome?.runtime,
        page: await fetch(`chrome-extension://${extension}/options.html`).then(
            () => "read", () => "refused"),
    })"""
    with browser.user() as user:
        tried = user.tab(gradio).evaluate(script, [value.split(".")[1], browser.id])
        assert tried == {"socket": "refused", "messaging": "undefined", "page": "refused"}
        page = user.submit_pairing("Gradio chat", gradio, value)  # the value is still good
        expect(page.get_by_role("status")).to_have_text("Connected and ready.")
    assert len(project.model.requests) == 1


def test_unpairing_ends_a_reply_and_the_value_works_only_once(project, browser, shared, hold):
    project.cli("connector", "unpair")
    value, gradio = project.cli("connector", "pair").stdout, shared[2]
    with browser.user() as user:
        page = user.submit_pairing("Gradio chat", gradio, value[:20])
        expect(page.get_by_role("alert")).to_contain_text("not a pairing value")
        page = user.submit_pairing("Gradio chat", gradio, f"{value.strip()}0")  # another secret
        expect(page.get_by_role("status")).to_contain_text("not the Handrail")
        page = user.submit_pairing("Gradio chat", gradio, value)
        expect(page.get_by_role("status")).to_have_text("Connected and ready.")
        task = project.start(Say("Half", hold=hold), model="browser:gradio")
        project.model.wait_for_requests(1)

        project.cli("connector", "unpair")
        assert_paused(task.result(), "unpaired")
        expect(page.get_by_role("status")).to_contain_text("npaired")
        assert "pairing" not in page.evaluate("chrome.storage.local.get()")
        assert page.evaluate("chrome.permissions.getAll()")["origins"] == []
        page = user.submit_pairing("Gradio chat", gradio, value)
        expect(page.get_by_role("status")).to_contain_text("new")
    assert paired(project) == []


def test_the_idle_limit_cuts_off_neither_a_silent_reply_nor_the_next_task(
    project, browser, gradio, hold
):
    workers = browser.targets("service_worker", browser.id)
    task = project.start(Say("", hold=hold, images=[png(1, 2, 3)]), model="browser:gradio")
    project.model.wait_for_requests(1)
    time.sleep(35)  # the browser's limit is 30 seconds, however fast the machine
    hold.set()
    assert task.result()["status"] == "done"
    assert browser.targets("service_worker", browser.id) == workers

    project.cli("connector", "stop")
    with browser.user() as user:  # as the limit does, once there is no broker to talk to
        session = user.context.new_cdp_session(user.options())
        session.send("ServiceWorker.enable")
        session.send("ServiceWorker.stopAllWorkers")
    assert project.run("Awake.", options=["--chat", task.chat])["text"] == "Awake."
    assert project.model.requests[-1]["earlier"] == 1


def test_a_closed_browser_pauses_and_the_pairing_outlives_it(project, browser, gradio, hold):
    task = project.start(Say("Half", hold=hold), "Whole.", model="browser:gradio")
    project.model.wait_for_requests(1)
    browser.quit()
    result = task.result()
    task.client.close()
    browser.start()
    assert_paused(result, "was closed")
    assert resume(project, task.chat)["text"] == "Whole."


def test_the_connector_reloads_itself_after_an_update(project, browser, gradio, tmp_path):
    newer = shutil.copytree(project.home.with_name("built"), tmp_path / "newer")
    stamp = (newer / "build.txt").read_text()
    for file in (newer / "build.txt", newer / "worker.js"):
        file.write_text(file.read_text().replace(stamp, "newer").replace("Gradio chat", "Newer"))
    assert json.loads((newer / "manifest.json").read_text())["version"] == handrail.__version__

    assert project.cli("connector", "folder", "--from", newer).returncode == 0
    wait_until(lambda: time.sleep(1) or paired(project)[0]["title"] == "Newer", 120)
    assert project.run("Updated.")["text"] == "Updated."


def test_the_user_makes_an_adapter_by_pointing(project, browser, shared, tmp_path):
    gradio = shared[2]
    project.model.play("A reply to point at.")
    with browser.user() as user:
        user.consent_to(gradio)
        options = user.options()
        expect(options.get_by_role("heading", name="Status")).to_be_visible()
        if (forget := options.get_by_role("button", name="Forget this pairing")).count():
            forget.click()
        card = options.get_by_role("region", name="Another site")
        card.get_by_text("Add another site").click()
        card.get_by_label("Name").fill("My site")
        card.get_by_label("Address").fill(gradio)
        expect(card).to_contain_text("terms must allow automation")
        card.get_by_label("terms allow automation").check()
        with user.context.expect_page() as opened:
            card.get_by_role("button", name="Open it and point").click()

        site = opened.value
        composer, send = site.get_by_test_id("textbox"), site.get_by_role("button", name="Submit")
        composer.fill("Hello")
        send.click()
        expect(site.get_by_test_id("bot")).to_be_visible()
        expect(composer).to_be_enabled()
        site.get_by_role("button", name="Start pointing").click()
        parts = [composer, send, site.get_by_text("A reply to point"), site.get_by_text("Hello")]
        for number, part in enumerate(parts, 1):
            expect(site.get_by_role("region", name="Handrail")).to_contain_text(f"{number} of 4")
            part.hover(force=True)
            site.screenshot(path=tmp_path / f"{number}.png")  # to look at after a failure
            part.click(force=True)
        expect(card).to_contain_text("My site is now among the sites")
        user.pair(project, "My site", gradio)

    assert project.env["HANDRAIL_MODEL"] == "browser:my-site"
    result = project.run(fenced_call("write_file", path="made.txt", content="\ta"), "One.\n\nTwo.")
    assert (result["text"], project.read("made.txt")) == ("One.\n\nTwo.", b"\ta")


def test_an_adapter_chooses_model_and_effort_and_attaches_a_long_prompt(project, browser, shared):
    adapter = json.loads((CHECKOUT / "connector/adapters/gradio.json").read_text())
    adapter |= {"id": "menus", "title": "Menus", "max_characters": 1000}
    opened = ".label-wrap:not(.open)"
    adapter["models"] = {"large": [opened, "input[aria-label=Model]", "li[aria-label=large]"]}
    adapter["efforts"] = {"high": [opened, "input[value=high]"]}
    pair(project, browser, "Menus", shared[2], adapter)
    options = ["--model", "browser:menus/large", "--effort", "high"]
    result = project.run(fenced_call("list_files"), prompt="Look around.", options=options)
    assert result["status"] == "done", result
    given = project.model.requests
    assert [(each["model"], each["effort"]) for each in given] == [("large", "high")] * 2
    assert b"Look around." in bytes.fromhex(given[0]["files"]["message.txt"])


def test_a_faulty_adapter_is_refused_with_its_cause(browser):
    good = json.loads((CHECKOUT / "connector/adapters/llama-cpp.json").read_text())
    faults = {
        '"origin" must be': {"origin": "https://example.invalid/chat"},
        '"send" must be a CSS selector': {"selectors": good["selectors"] | {"send": "a >> b"}},
        '"composer" must be': {"selectors": {}},
        '"efforts" must be': {"efforts": {"heroic": []}},
        '"script" is unknown': {"script": "alert(1)"},
    }
    with browser.user() as user:
        for cause, fault in faults.items():
            expect(user.save_adapter(good | fault).get_by_role("alert")).to_contain_text(cause)


def test_a_hidden_tab_with_a_rich_composer_keeps_working(project, plain):
    lookalikes = '<p role=alert>Quota exceeded</p><p data-role="assistant">No</p><button>X</button>'
    project.write("page.html", f"\t{lookalikes}\n")
    call = html.escape(fenced_call("read_file", path="page.html").strip("`\n"))
    plain.replies = [
        f"<pre><b>json</b><button>Copy</button><code>{call}</code></pre>",
        '<p data-token="t">Read.<span hidden>Unseen</span></p><pre><code>\ta<br>\t\tb</code></pre>',
    ]
    assert project.run()["text"] == "Read.\n\n```\n\ta\n\t\tb\n```"
    assert plain.visibility == ["hidden", "hidden"]
    assert f"\t{lookalikes}\n" in plain.prompts[1]


@pytest.mark.parametrize("act", ["reload", "Another chat", "Nothing"])
def test_only_the_whole_reply_to_the_prompt_is_taken(project, browser, plain, act):
    saved = "<p data-role=user>Earlier</p><p data-role=assistant>Private</p>"
    plain.pages["/"] = f"""{PAGE}
        <p onclick="log.innerHTML = '{saved}'; send.hidden = false">Another chat</p>
        <p onclick="finish('Whole.')">Nothing</p>
        <script>fetch = () => ({{ text: () => new Promise((done) => (finish = done)) }})</script>"""
    task = project.start(model="browser:plain")
    wait_for_text(task, "…")
    with browser.user() as user:
        page = user.tab(plain.url)
        page.bring_to_front()
        if act == "reload":  # of a page that has saved the reply so far
            plain.pages["/"] = f"{PAGE}<script>log.innerHTML = {page.inner_html('main')!r}</script>"
            page.reload()
        else:
            page.get_by_text(act, exact=True).click()
    result = task.result()
    if act == "Nothing":
        assert (result["status"], result["text"]) == ("done", "Whole.")
    else:
        assert_paused(result, "did not finish")
        assert "Private" not in result["text"]


def test_what_stands_before_the_chat_pauses_the_task_unsent(project, browser, plain):
    with PlainSite() as elsewhere:
        obstacles = {
            "whether you are a person": '<form id="challenge-form">Are you human?</form>',
            "sign in": redirect(elsewhere.url),
            "usage limit": f"{PAGE}<p role=alert>You have reached your daily limit.</p>",
            "did not load": reply(status=500),
        }
        for cause, page in obstacles.items():
            plain.pages["/"] = page
            result = project.run()
            assert_paused(result, cause)
            assert "was not sent" in result["reason"]
        assert plain.prompts == elsewhere.prompts == []

    plain.pages["/"] = PAGE
    with browser.user() as user:
        user.manage("removeHostPermission", browser.id, f"{plain.url}/*")
    assert_paused(resume(project, result["chat"]), "no permission")
    with browser.user() as user:
        user.consent_to(plain.url)
    assert resume(project, result["chat"])["text"] == "Done."
