"""Drives a VS Code window in headless Chromium."""

import re
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect

from support.chromium import PATIENCE_SECONDS, chromium


@contextmanager
def open_window(profile, env):
    with profile.serve(env) as url, chromium() as browser:
        context = browser.new_context(viewport={"width": 1200, "height": 800}, locale="en-US")
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.request.post(f"{url}login", form={"password": profile.password}, max_redirects=0)
        yield Window(context.new_page(), url)


class Window:
    def __init__(self, page, url):
        self.page, self._url = page, url
        self.editor = page.locator(".editor-group-container.active .monaco-editor .view-lines")
        self.unsaved_tabs = page.locator(".tabs-container .tab.dirty")
        self.notifications = page.locator(".notifications-toasts")
        self.input_box = page.locator(".quick-input-box input")
        self.choices = page.locator(
            ".quick-input-widget .quick-input-list-row:first-child .label-name"
        )

    def open_folder(self, folder):
        """A folder starts in Restricted Mode until it is trusted. None gives an empty window."""
        query = {"folder": str(folder)} if folder else {"ew": "true"}
        self.page.goto(f"{self._url}?{urlencode(query)}")
        self._wait_for_workbench()

    def open_workspace(self, file):
        self.page.goto(f"{self._url}?{urlencode({'workspace': str(file)})}")
        self._wait_for_workbench()

    def trust_folder(self):
        self.run_command("Workspaces: Manage Workspace Trust")
        trust_editor = self.page.locator(".workspace-trust-editor")
        trust_editor.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
        expect(trust_editor).to_contain_text(re.compile("You trust this (folder|workspace)"))
        self.close_modal_editor()

    def close_modal_editor(self):
        self.page.get_by_role("button", name="Close Modal Editor").click()

    def reload(self):
        """Restarts the extension host too."""
        with self.page.expect_event("load"):
            self.run_command("Developer: Reload Window")
        self._wait_for_workbench()

    def run_command(self, title):
        self._pick(f">{title}", title)

    def open_file(self, name):
        self._pick(name, name)
        shown = self.page.locator(f'.editor-instance .monaco-editor[data-uri$="/{name}"]')
        expect(shown).to_be_visible()

    def open_notebook(self, name):
        self._pick(name, name)
        expect(self.page.locator(".notebook-editor .view-line").first).to_be_visible()

    def close_editors(self):
        self.run_command("View: Close All Editors")
        expect(self.page.locator(".tabs-container .tab")).to_have_count(0)

    def sign_in(self, server, key=None):
        """To a team server. With no key it only begins, and VS Code asks to open the browser."""
        self.run_command("Handrail: Sign In")
        self.answer_input("Address of your team server", server)
        self.choose("Paste a personal API key" if key else "Sign in with the browser")
        if key:
            self.answer_input("Personal API key", key)

    def select_lines(self, first, last):
        keys = ["Control+Home", *["ArrowDown"] * (first - 1)]
        self.editor.click()
        for key in keys + ["Shift+ArrowDown"] * (last - first + 1):
            self.page.keyboard.press(key)

    def answer_input(self, title, text):
        """Type into the input box that has this title, once it is open."""
        expect(self.page.locator(".quick-input-title")).to_have_text(title)
        self.input_box.fill(text)
        self.input_box.press("Enter")

    def pick_folder(self, folder):
        """In the dialog that is opening. Its first listing overwrites whatever was typed."""
        dialog = self.page.locator(".quick-input-widget")
        expect(dialog.get_by_role("option", name="..", exact=True)).to_be_visible()
        self.input_box.fill(f"{folder.parent}/")
        expect(self._row(folder.name)).to_be_visible()
        self.input_box.fill(f"{folder}/")
        expect(self._row(folder.name)).to_be_hidden()
        self.accept_file_dialog()

    def accept_file_dialog(self):
        def is_accepted():  # the dialog ignores OK until it has listed the folder
            with suppress(PlaywrightError):
                self.page.locator(".quick-input-action").get_by_text("OK").click(timeout=1000)
            return not self.input_box.is_visible()

        self.wait_for(is_accepted, "the dialog to close")

    def type_at_end(self, text):
        self.editor.click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.insert_text(text)
        expect(self.unsaved_tabs).to_have_count(1)

    def save(self):
        self.run_command("File: Save")
        expect(self.unsaved_tabs).to_have_count(0)

    def resize_side_bar(self, width):
        bar = self.page.locator(".part.sidebar").bounding_box()
        middle = bar["y"] + bar["height"] / 2
        self.page.mouse.move(bar["x"] + bar["width"], middle)
        self.page.mouse.down()
        self.page.mouse.move(bar["x"] + width, middle)
        self.page.mouse.up()

    def choose(self, label):
        """Click a row of the quick pick that is open."""
        self._row(label).click()

    def pick_from_menu(self, *labels):
        """Walk through the context menu that is open. It ignores clicks at first, but not keys."""
        for label in labels:
            entry = self.page.get_by_role("menuitem", name=label, exact=True)
            entry.hover()
            expect(entry).to_be_focused()
            self.page.keyboard.press("Enter")

    @contextmanager
    def on_windows(self):
        """In a browser, VS Code takes its client's system from the user agent."""
        session = self.page.context.new_cdp_session(self.page)
        own = self.page.evaluate("navigator.userAgent")
        agent = re.sub(r"\(.*?\)", "(Windows NT 10.0; Win64; x64)", own, count=1)
        session.send("Emulation.setUserAgentOverride", {"userAgent": agent})
        self.reload()
        try:
            yield
        finally:
            session.send("Emulation.setUserAgentOverride", {"userAgent": ""})
            session.detach()
            self.reload()

    def wait_for(self, check, what):
        """Poll until `check` gives something, while Playwright goes on handling events."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := check()):
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            self.page.wait_for_timeout(50)
        return found

    def _pick(self, query, label):
        def attempt():
            # An open palette never sees entries that are registered later, so reopen it each time.
            with suppress(PlaywrightError):
                self.page.keyboard.press("F1")
                self.input_box.fill(query, timeout=3000)
                # A webview that takes the focus late closes the palette, so the click may fail too.
                self._row(label).click(timeout=5000, no_wait_after=True)
                return True
            self.page.keyboard.press("Escape")
            return False

        self.wait_for(attempt, f"{label!r} in the palette")

    def _row(self, label):
        names = self.page.locator(".quick-input-widget .monaco-list-row .label-name")
        return names.filter(has_text=re.compile(f"^{re.escape(label)}$")).first

    def _wait_for_workbench(self):
        self.page.wait_for_function("performance.getEntriesByName('code/didStartWorkbench').length")
