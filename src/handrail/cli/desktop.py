"""Opens a page for signing in, where the user has a browser to see it in."""

import os
import sys
import webbrowser

from handrail.cli.workspace import has_keyboard


def open_page(url: str) -> None:
    """Without a desktop, Python would start a text browser in this very terminal."""
    has_desktop = sys.platform != "linux" or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )
    if has_desktop and has_keyboard():
        webbrowser.open(url)
