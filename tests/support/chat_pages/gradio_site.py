"""Serves gradio_app.py on loopback. A scripted model's requests show what the page was given."""

import json
import os
import socket
import subprocess
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from support.chat_pages.install import gradio_python

COOKIE = "crumbsfromthejar"  # not shaped like a secret, so that redaction cannot hide a leak
_OFFLINE = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_OFFLINE": "1", "GRADIO_SSR_MODE": "False"}


def fenced_call(name, **arguments):
    return (
        f"```\n<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>\n```"
    )


@contextmanager
def gradio_site(model, folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = Path(__file__).with_name("gradio_app.py")
        process = subprocess.Popen(
            [gradio_python(), app, str(listener.fileno()), model.url, COOKIE],
            cwd=folder,
            env={"PATH": os.defpath, "HOME": str(folder), "TMPDIR": str(folder), **_OFFLINE},
            pass_fds=[listener.fileno()],
        )
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(url, timeout=180).close()  # waits in the socket's queue
        yield url
    finally:
        process.kill()
        process.wait()
