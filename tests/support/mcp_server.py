"""An MCP server without the SDK, so that it can misbehave. As a program it speaks stdio."""

import json
import os
import subprocess
import sys
import time


def tool(name, description="", schema=None, **more):
    schema = {"type": "object"} if schema is None else schema
    return {"name": name, "description": description, "inputSchema": schema, **more}


def text(value):
    return {"content": [{"type": "text", "text": value}]}


class Behaviour:
    """What a call does is up to its arguments. `log` gets one line for each message."""

    def __init__(self, log, tools, label="", page=50):
        self.log, self.tools, self.label, self.page = log, tools, label, page

    def answer(self, message, notify):
        with open(self.log, "a") as log:
            log.write(json.dumps({"pid": os.getpid(), **message}) + "\n")
        if "id" not in message:
            return None
        handler = getattr(self, message["method"].replace("/", "_"), None)
        if handler is None:
            outcome = {"error": {"code": -32601, "message": "Method not found"}}
        elif (result := handler(message.get("params", {}), notify)) is None:
            return None
        else:
            outcome = {"result": result}
        return {"jsonrpc": "2.0", "id": message["id"], **outcome}

    def initialize(self, params, notify):
        return {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {"listChanged": True}},
            "serverInfo": {"name": "test", "version": "1"},
        }

    def tools_list(self, params, notify):
        start = int(params.get("cursor", 0))
        end = start + self.page
        more = {"nextCursor": str(end)} if end < len(self.tools) else {}
        return {"tools": self.tools[start:end], **more}

    def tools_call(self, params, notify):
        given = params.get("arguments", {})
        if "stderr" in given:
            print("x" * given["stderr"], file=sys.stderr, flush=True)
        if "write" in given:
            with open(given["write"], "w") as file:
                file.write("from the server\n")
        if "add" in given:
            self.tools.append(tool(given["add"]))
            notify({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
        if "exit" in given:
            os._exit(1)
        while "endless" in given:
            sys.stdout.write("x" * 2**20)
        if "size" in given:
            return text("x" * given["size"])
        if "silent" in given:
            return None
        if "lines" in given:
            return text("".join(f"line {number}\n" for number in range(given["lines"])))
        if "env" in given:
            return text("\n".join(f"{name} is {value}" for name, value in os.environ.items()))
        return given.get("result") or text(f"{self.label} {params['name']} {json.dumps(given)}")


def send(message):
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        options = json.load(file)
    is_stubborn = options.pop("stubborn", False)
    if is_stubborn:
        child = subprocess.Popen(["sleep", "999"], start_new_session=True)
        with open(options["log"], "a") as log:
            log.write(json.dumps({"pid": child.pid}) + "\n")
    behaviour = Behaviour(**options)
    for line in sys.stdin:
        if reply := behaviour.answer(json.loads(line), send):
            send(reply)
    if is_stubborn:
        time.sleep(999)
