"""A plain Chromium with the connector loaded.

A debugger keeps a service worker alive and makes every tab visible, so one is attached only while
a test acts as the user.
"""

import json
import socket
import subprocess
import urllib.request
from contextlib import ExitStack, contextmanager

from playwright.sync_api import expect

from handrail.models.providers import LOCAL_SERVERS
from support.chat_pages.install import CHECKOUT
from support.chromium import chromium
from support.project import Project, wait_until
from support.vscode_server import find_program

_FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
    "--window-size=1100,900",
]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def build_connector(folder):
    command = ["npm", "run", "--silent", "connector", "--", folder]
    subprocess.run(command, cwd=CHECKOUT / "extension", check=True)
    return folder


class Browser:
    def __init__(self, driver, profile, extension):
        """`driver` is the browser of `support.chromium`, whose Playwright this borrows."""
        self._playwright, self._profile, self._extension = driver.browser_type, profile, extension
        self.start()

    def prepare(self):
        worker = wait_until(lambda: self.targets("service_worker", "/worker.js"))[0]
        self.id = worker["url"].split("/")[2]
        # A new install opens its options in a blank tab, which could be the one opened below.
        wait_until(lambda: self.targets("page", "/options.html"))
        with self.user() as user:
            user.manage("updateProfileConfiguration", {"inDeveloperMode": True})

    def start(self):
        announced = self._profile / "DevToolsActivePort"
        announced.unlink(missing_ok=True)
        command = [find_program("CHROMIUM", "chromium"), *_FLAGS, "about:blank"]
        command += [f"--user-data-dir={self._profile}", f"--load-extension={self._extension}"]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        port = wait_until(lambda: announced.exists() and announced.read_text().split())[0]
        self._url = f"http://127.0.0.1:{port}"

    def quit(self):
        self._process.terminate()
        self._process.wait()

    def targets(self, kind, address):
        """Listing attaches nothing."""
        with _DIRECT.open(f"{self._url}/json/list") as response:
            listed = json.load(response)
        return [each for each in listed if each["type"] == kind and address in each["url"]]

    def close_tabs(self, address):
        for tab in self.targets("page", address):
            _DIRECT.open(f"{self._url}/json/close/{tab['id']}").close()
        wait_until(lambda: not self.targets("page", address))

    @contextmanager
    def user(self):
        attached = self._playwright.connect_over_cdp(self._url)
        user = User(attached.contexts[0], self.id)
        try:
            yield user
        finally:
            for page in user.opened:
                page.close()
            attached.close()


class User:
    def __init__(self, context, extension):
        self.context, self._extension, self.opened = context, extension, []
        context.set_default_timeout(90_000)

    def open(self, url):
        self.opened.append(page := self.context.new_page())
        page.goto(url)
        return page

    def tab(self, address):
        (found,) = [page for page in self.context.pages if page.url.startswith(address)]
        return found

    def options(self):
        return self.open(f"chrome-extension://{self._extension}/options.html")

    def manage(self, method, *values):
        """What the controls of the browser's own Extensions page call."""
        script = "([method, values]) => chrome.developerPrivate[method](...values)"
        return self.open("chrome://extensions").evaluate(script, [method, values])

    def consent_to(self, address):
        """No test can reach the browser's permission prompt, and it skips a site allowed here."""
        origin = "/".join(address.split("/")[:3])
        self.manage("addHostPermission", self._extension, f"{origin}/*")

    def submit_pairing(self, site, address, value):
        self.consent_to(address)
        page = self.options()
        expect(page.get_by_role("heading", name="Status")).to_be_visible()
        if (forget := page.get_by_role("button", name="Forget this pairing")).count():
            forget.click()
        form = page.get_by_role("region", name="Pair")
        form.get_by_role("combobox").select_option(label=site)
        form.get_by_label("Address of a new chat").fill(address)
        form.get_by_label("Pairing value").fill(value)
        form.get_by_label("terms allow automation").check()
        form.get_by_role("button", name="Pair").click()
        return page

    def pair(self, project, site, address):
        done = project.cli("connector", "pair")
        assert done.returncode == 0, done.stderr
        page = self.submit_pairing(site, address, done.stdout)
        expect(page.get_by_role("status").first).to_have_text("Connected and ready.")
        (project.env["HANDRAIL_MODEL"],) = page.locator("code").all_inner_texts()
        return page

    def save_adapter(self, adapter):
        card = self.options().get_by_role("region", name="Adapter file")
        card.get_by_text("Edit or paste an adapter").click()
        card.get_by_role("textbox").fill(json.dumps(adapter))
        card.get_by_role("button", name="Save").click()
        return card


@contextmanager
def connector_browser(folder, model):
    """A project, and a browser that has loaded its managed folder as the user is told to."""
    with ExitStack() as stack:
        project = Project(folder, model)
        reserved = stack.enter_context(socket.socket())
        reserved.bind(("127.0.0.1", 0))  # local model servers are looked for at a port that refuses
        refusing = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        project.env.update(dict.fromkeys(["OLLAMA_HOST", *LOCAL_SERVERS], refusing))
        del project.env["HANDRAIL_BASE_URL"]
        stack.callback(project.cli, "connector", "stop")
        stack.callback(project.close)
        done = project.cli("connector", "folder", "--from", build_connector(folder / "built"))
        assert done.returncode == 0, done.stderr
        browser = Browser(stack.enter_context(chromium()), folder / "chromium", done.stdout.strip())
        stack.callback(browser.quit)
        browser.prepare()
        yield project, browser
