"""A valid request for each operation of the OpenAPI document."""

import base64
import json
import secrets
from dataclasses import dataclass

from support.belongings import skill_text, words
from support.team import PASSWORD
from support.team_models import chat_request
from support.workflows import chain

_KINDS = "org user key invitation provider model agent skill integration memory routine chat file"
_KINDS += " credential workflow run"
# Which of the `Belongings` a parameter or field names. These are sent even where they are optional.
_REFERENCES = {kind: kind for kind in _KINDS.split()} | {"Handrail-Link": "link"}
_REFERENCES["workflow_id"] = "workflow"


def _values(own, operation):
    """What is required and is no reference. Every address is a stand-in's."""
    values = {
        **dict.fromkeys(["name", "title", "text", "prompt", "organization", "summary"], "plain"),
        **dict.fromkeys(["token", "call", "command_id", "client_id", "client_secret"], "plain"),
        **dict.fromkeys(["approve", "confirm", "searches_web", "shares_workspace"], True),
        **dict.fromkeys(["read_only", "is_error"], False),
        **dict.fromkeys(["usd", "member_usd", "organization_usd"], 5),
        **dict.fromkeys(["url", "issuer"], own.places.site),
        "email": f"{secrets.token_hex(4)}@example.com",
        "password": PASSWORD,
        "role": "member",
        "user_code": "BCDF-GHJK",
        "kind": "openai-compatible",
        "interval": "month",
        "cron": "0 3 1 1 *",
        "time_zone": "UTC",
        "path": "chat/completions",
        "words": words("plain"),
        "images": [],
        "standing": {},
        "steer": "",
        "status": "done",
        **dict.fromkeys(["version", "base_version"], 1),
        "graph": chain(),
        "content": base64.b64encode(json.dumps({"name": "a", "graph": chain()}).encode()).decode(),
    }
    particular = {
        "/skills": {"text": skill_text("plain")},
        "/providers/{provider}/models": {"name": own.mark},
    }
    for part, others in particular.items():
        values |= others if part in operation.path else {}
    return values


def _additions(own, operation):
    """Fields that the document does not require, though the route does."""
    return {
        "PUT /api/me/password": {"current": PASSWORD},
        "POST /api/orgs/{org}/credentials": {"headers": {"Authorization": "plain"}},
        "POST /api/orgs/{org}/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
        "POST /api/orgs/{org}/providers": {"base_url": own.places.model},
        "POST /api/orgs/{org}/gateway/{provider}/{path}": chat_request(model=own.mark),
    }.get(str(operation), {})


@dataclass
class Operation:
    method: str
    path: str
    access: str
    inputs: dict  # whether each is required, by its place and name

    def __str__(self):
        return f"{self.method} {self.path}"

    @property
    def references(self):
        # In a body these two are secrets, and an editor's first message makes up its link.
        others = [("body", "key"), ("body", "invitation")]
        others += [("header", "Handrail-Link")] * self.path.endswith("/message")
        return {
            s: _REFERENCES[s[1]] for s in self.inputs if s[1] in _REFERENCES and s not in others
        }

    def filled(self, own):
        """Values by place and name. It fails for an input that it does not know."""
        known = _values(own, self) | {"Handrail-Link": secrets.token_urlsafe(32)}
        values = {slot: getattr(own, kind) for slot, kind in self.references.items()}
        for slot, is_required in self.inputs.items():
            if slot not in values and is_required:
                assert slot[1] in known, f"Teach {__file__} to fill {slot} of {self}."
                values[slot] = known[slot[1]]
        return values | {("body", name): value for name, value in _additions(own, self).items()}

    def send(self, client, values):
        """The status and the text. Of a stream, which may never end, that is its first event."""
        path, query, headers, body, form = (
            {name: value for (at, name), value in values.items() if at == place}
            for place in ("path", "query", "header", "body", "form")
        )
        options = {"params": query, "headers": headers, "data": form}
        if body or any(place == "body" for place, _ in self.inputs):
            headers["Content-Type"] = "application/json"
            options["content"] = json.dumps(body)
        with client.stream(self.method, self.path.format(**path), **options) as reply:
            if "event-stream" in reply.headers.get("content-type", ""):
                events = (line for line in reply.iter_lines() if line.startswith("data:"))
                return reply.status_code, next(events, "")
            return reply.status_code, reply.read().decode()


def operations(document):
    found = []
    for path, methods in document["paths"].items():
        for method, described in methods.items():
            parameters = described.get("parameters", [])
            inputs = {(p["in"], p["name"]): p.get("required", False) for p in parameters}
            for media, content in described.get("requestBody", {}).get("content", {}).items():
                schema = document["components"]["schemas"][content["schema"]["$ref"].split("/")[-1]]
                place, required = "body" if "json" in media else "form", schema.get("required", [])
                inputs |= {(place, name): name in required for name in schema["properties"]}
            found.append(Operation(method.upper(), path, described["x-access"], inputs))
    return found
