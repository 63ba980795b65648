"""Gradio's own chat page in front of a Chat Completions server. Runs in Gradio's environment.

python gradio_app.py LISTENING_SOCKET MODEL_URL COOKIE
"""

import base64
import json
import socket
import sys
import tempfile
from pathlib import Path

import gradio as gr
import httpx
import uvicorn
from fastapi import FastAPI

LISTENER, MODEL_URL, COOKIE = sys.argv[1:]
CLIENT = httpx.Client(trust_env=False, timeout=None)


def answer(message, history, model=None, effort=None):
    message = message if isinstance(message, dict) else {"text": message, "files": []}
    files = {Path(file).name: Path(file).read_bytes().hex() for file in message["files"]}
    request = {"text": message["text"], "files": files, "model": model, "effort": effort}
    request["earlier"] = sum(each["role"] == "user" for each in history)
    text, images = "", []
    with CLIENT.stream("POST", f"{MODEL_URL}/chat/completions", json=request) as response:
        if response.is_error:
            raise gr.Error(json.loads(response.read())["error"]["message"], print_exception=False)
        for line in response.iter_lines():
            if line.startswith("data: {"):
                delta = json.loads(line.removeprefix("data: "))["choices"][0]["delta"]
                text += delta.get("content", "")
                images += [picture(each["image_url"]["url"]) for each in delta.get("images", ())]
                yield [text, *map(gr.Image, images)]


def picture(url):
    with tempfile.NamedTemporaryFile(suffix=".png", delete=False) as file:
        file.write(base64.b64decode(url.partition(",")[2]))
    return file.name


def with_files():
    return gr.ChatInterface(
        answer,
        multimodal=True,
        textbox=gr.MultimodalTextbox(file_count="multiple", stop_btn=True),
        additional_inputs=[
            gr.Dropdown(["small", "large"], label="Model"),
            gr.Radio(["low", "high"], label="Effort"),
        ],
        concurrency_limit=None,
    )


app = FastAPI()


@app.middleware("http")
async def set_cookies(request, handle):
    response = await handle(request)
    response.set_cookie("hidden", COOKIE, httponly=True)
    response.set_cookie("readable", COOKIE)
    return response


@app.get("/session")
def session():
    return {"token": COOKIE}


gr.mount_gradio_app(app, gr.ChatInterface(answer), "/private", auth=("user", "password"))
gr.mount_gradio_app(app, with_files(), "/")
server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
server.run([socket.socket(fileno=int(LISTENER))])
