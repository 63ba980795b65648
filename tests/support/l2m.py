"""A stand-in for an L2M server on loopback, which plays a script and keeps every request."""

import json
import threading
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from support.streaming_handler import StreamingHandler

KEY = "l2m_test_4f9a1c7e2b8d6035"
WEBHOOK_PATH = "vscode-l2m-agent"
_AT = "2026-01-01T00:00:00.000Z"


def patch(diff, **more):
    return {"type": "patch", "diff": diff, **more}


def command(line, **more):
    return {"type": "command", "command": line, **more}


@dataclass
class Run:
    """One execution. With `hold`, it stops after its text until that event is set."""

    output: object = None
    text: str = ""  # what its model node streams
    status: str = "success"
    error: str = ""
    hold: threading.Event | None = None
    drop: bool = False  # break the connection after the text


@dataclass
class Raw:
    body: str | bytes
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "application/json"})


class L2mServer(ThreadingHTTPServer):
    """Each step is a Run, a Raw, an output, or a function of the request that returns one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key, self.workflow_id = KEY, "wf-coding"  # with no key, anyone may call
        self.steps, self.requests = [], []  # the requests are the bodies of the executions
        self.calls = []  # the path and the Authorization header of every request
        self.files = {}  # by path, the bytes or the Raw that a GET gives
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def play(self, *steps):
        self.steps = list(steps)

    def serve(self, project, settings="", more=""):
        """Makes this the project's workflow server. `settings` go under [workflow]."""
        project.configure(f'{more}\n[workflow]\nurl = "{self.url}"\n{settings}\n')
        keys = {f"workflow {self.url}": KEY}
        (project.home / "credentials.json").write_text(json.dumps(keys))

    def answer_to(self, request, authorization):
        if self.key and authorization != f"Bearer {self.key}":
            return Raw(json.dumps({"error": "Authentication required"}), 401)
        if not isinstance(request.get("user_prompt"), str):
            return Raw(json.dumps({"error": "Invalid webhook payload"}), 400)
        named = request.get("workflow_id") or request.get("webhook_path")
        if named != (self.workflow_id if "workflow_id" in request else WEBHOOK_PATH):
            return Raw(json.dumps({"error": "No workflow available for webhook execution"}), 404)
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else {"message": "Done."}
        step = step(request) if callable(step) else step
        return step if isinstance(step, Run | Raw) else Run(step)


class _Handler(StreamingHandler):
    def do_GET(self):
        self.server.calls.append((self.path, self.headers.get("Authorization")))
        found = self.server.files.get(self.path, Raw("Not here", 404))
        self._send(found if isinstance(found, Raw) else Raw(found, headers={}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((self.path, authorization := self.headers.get("Authorization")))
        if self.path not in ("/api/webhooks/execute", "/api/webhooks/execute/stream"):
            return self._send(Raw("Not here", 404))
        step = self.server.answer_to(request, authorization)
        if isinstance(step, Raw):
            return self._send(step)
        if self.path.endswith("/stream"):
            return self._stream(step)
        if step.hold:
            step.hold.wait(120)
        return self._send(Raw(json.dumps(self._result(step)), 400 if step.error else 200))

    def _stream(self, run):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        ids = {"executionId": "run-1", "workflowId": self.server.workflow_id}
        self._event("execution_started", **ids, triggerType="webhook", startedAt=_AT)
        trigger = {"nodeId": "trigger", "nodeType": "webhook_input"}
        model = {"nodeId": "model", "nodeType": "llm_call"}
        self._event("node_start", **trigger, startedAt=_AT)
        self._event("node_complete", **trigger, status="success")
        self._event("node_start", **model, startedAt=_AT)
        for index, start in enumerate(range(0, len(run.text), 7)):
            self._event("llm_delta", nodeId="model", delta=run.text[start : start + 7], index=index)
        if run.hold:
            run.hold.wait(120)
        if run.drop:
            self.close_connection = True
            return
        ending = {"status": "error", "error": run.error} if run.error else {"status": "success"}
        self._event("node_complete", **model, **ending)
        self._event("result", **self._result(run))
        if run.error:
            self._event("error", message=run.error)
        self.send_chunk(b"")

    def _result(self, run):
        ending = {"status": "error", "error": run.error} if run.error else {"output": run.output}
        times = {"startedAt": _AT, "completedAt": _AT}
        ids = {"workflowId": self.server.workflow_id, "executionId": "run-1"}
        return {**ids, "status": run.status, **times, "nodeResults": [], **ending}

    def _event(self, name, **data):
        self.send_chunk(f"event: {name}\ndata: {json.dumps(data)}\n\n".encode())

    def _send(self, raw):
        body = raw.body.encode() if isinstance(raw.body, str) else raw.body
        self.send_response(raw.status)
        for name, value in {"Content-Length": len(body), **raw.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
