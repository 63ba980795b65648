"""The chat view in code-server and headless Chromium, until the outcome is drawn."""

import atexit
import re
import shutil
import subprocess
import tempfile
from functools import cache

from history import LONG_TITLE
from interface import Interface
from playwright.sync_api import Locator, expect
from support.project import HANDRAIL
from support.vscode_chat import ChatView
from support.vscode_driver import open_window
from support.vscode_server import Profile

# Playwright's own waiting looks only every half second.
UNTIL = """(body, condition) => new Promise((resolve, reject) => {
    const [selector, text, isWanted] = condition, deadline = performance.now() + 60000;
    const look = () => {
        const all = [...body.querySelectorAll(selector)];
        if (all.some((one) => one.textContent.includes(text)) === isWanted) setTimeout(resolve);
        else if (performance.now() > deadline) reject(new Error(`gave up on ${condition}`));
        else requestAnimationFrame(look);
    };
    look();
})"""
ROWS = '[aria-label="Chats"] li'


@cache
def _extension() -> str:
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp())
    build = [HANDRAIL, "vscode", "install", "--vsix-only", vsix := f"{folder}/handrail.vsix"]
    subprocess.run(build, stdout=subprocess.DEVNULL, check=True)
    return vsix


class VsCode(Interface):
    title = "VS Code"

    def __enter__(self) -> "VsCode":
        profile = Profile(self.folder.with_name("vscode"))
        profile.set_machine_settings({"handrail.enginePath": HANDRAIL})
        install = [profile.program, "--install-extension", _extension()]
        subprocess.run(install, env=self.project.env, stdout=subprocess.DEVNULL, check=True)
        self.window = self.enter_context(open_window(profile, self.project.env))
        self.window.open_folder(self.folder)
        self.window.trust_folder()
        self.view = ChatView(self.window)
        self.view.start_afresh()
        self.view.choose_access("Approve for me")
        self.search = self.view.frame.get_by_role("searchbox", name="Search chats")
        self.panel = self.view.frame.locator("body").element_handle()
        self.workbench = self.window.page.locator("body").element_handle()
        return self

    def task(self, prompt: str, chat: str | None = None) -> None:
        self.open(chat) if chat else self._go_home()
        first, _, rest = prompt.partition("\n")
        if rest:
            self.view.paste(rest)
            expect(self.view.context).to_contain_text("Pasted text")
        self._send(first)

    def attach(self, path: str) -> None:
        self._go_home()
        self.view.box.press_sequentially(f"@{path}")
        self.view.frame.get_by_role("option", name=path, exact=True).click()
        self._send(f"Look at @{path} now.")

    def open(self, _: str) -> None:
        self._press(self._find(LONG_TITLE).get_by_role("button").first)
        self._until(".result")

    def export(self, chat: str) -> None:
        self.open(chat)
        self.window.run_command("Handrail: Export Chat")
        expect(self.window.choices.first).to_have_text("Markdown")
        self.start_clock()
        self.window.page.keyboard.press("Enter")
        self._until(".editor-instance .view-line", "long", within=self.workbench)
        self.stop_clock()
        self.window.run_command("View: Revert and Close Editor")

    def diff(self, _: None) -> None:
        # The editor shows the last review's lines at first, so wait for the newest edit.
        edited = (self.folder / self.inputs.sources[0]).read_text()
        newest = max(re.findall(r"# edit (\d+)", edited), key=int)
        self._press(self.view.button("Review"))
        self._until(".multiDiffEntry .view-line", f"edit\xa0{newest}", within=self.workbench)
        self.stop_clock()
        self.window.close_editors()

    def undo(self, _: None) -> None:
        self._press(self.view.button("Undo"))
        self._until(".result", "files undone")

    def delete(self, _: str) -> None:
        title = f"Short chat {len(self.history.short_chats)}."
        self._find(title).hover()
        self.view.button(f"Delete {title}").click()
        self._press(self.view.dialog.get_by_role("button", name="Delete", exact=True))
        self._until(ROWS, title, is_wanted=False)

    def list_chats(self) -> None:
        self.open(self.history.long_chat)
        self._press(self.view.button("All Chats"))
        self._until(ROWS, "Short chat")

    def search_chats(self, word: str) -> None:
        self._go_home()
        self.start_clock()
        self.search.fill(word)
        self._until(ROWS, word)

    def _go_home(self) -> None:
        if not self.search.count():
            self.view.button("All Chats").dispatch_event("click")
        self.search.fill("")

    def _find(self, title: str) -> Locator:
        self._go_home()
        self.search.fill(title)
        self._until(ROWS, title)
        return self.view.chats.filter(has_text=title).first

    def _send(self, prompt: str) -> None:
        self.view.box.fill(prompt)
        self.view.results.evaluate_all("all => all.forEach((one) => (one.dataset.old = ''))")
        self._press(self.view.button("Send"))
        self._until(".result:not([data-old]) .outcome", "Done")

    def _press(self, button: Locator) -> None:
        expect(button).to_be_enabled()
        handle = button.element_handle()
        self.start_clock()
        handle.evaluate("button => button.click()")

    def _until(self, selector: str, text: str = "", is_wanted: bool = True, within=None) -> None:
        (within or self.panel).evaluate(UNTIL, [selector, text, is_wanted])
