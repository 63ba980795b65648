"""One headless Chromium for all who drive pages: a thread can run Playwright only once."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from support.vscode_server import find_program

PATIENCE_SECONDS = 90
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_running = []


@contextmanager
def chromium():
    """Whoever asks first owns it, and so must be the last to leave."""
    if _running:
        yield _running[0]
        return
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        program = find_program("CHROMIUM", "chromium")
        _running.append(playwright.chromium.launch(executable_path=program, args=_FLAGS))
        try:
            yield _running[0]
        finally:
            _running.clear()
