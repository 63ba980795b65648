"""Calls a web service through the server's guard, and gives the status and the body."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import unquote

import aiohttp
from multidict import CIMultiDict
from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncSession
from yarl import URL

from handrail.host.text import decode, displayable
from handrail.protocol.errors import HandrailError
from handrail.server.destinations import HeaderName
from handrail.server.outgoing import read_up_to, why_unreachable
from handrail.server.shapes import Line
from handrail.server.workflows.escaping import for_json, for_url
from handrail.server.workflows.nodes.base import Template
from handrail.server.workflows.nodes.outside import (
    OutsideNode,
    address,
    holds_a_secret,
    without_secrets,
)
from handrail.server.workflows.step import UNKNOWN, Step
from handrail.server.workflows.values import MOST_BYTES

_MOST_CHARACTERS = 8000  # of an address or a header
_SITE = re.compile(r"\s*[^/]*//[^/?#]*")
_SECRET_HEADER = re.compile("authoriz|api.?key|token|secret|cookie|password", re.IGNORECASE)


class HttpNode(OutsideNode):
    type: Literal["http_request"]
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    headers: Annotated[dict[HeaderName, Line], Field(max_length=20)] = {}
    body: Template = ""
    format: Literal["json", "text"] = "json"  # of the body
    if_refused: Literal["fail", "continue"] = "fail"  # for a status that is not 2xx

    @property
    def has_effect(self) -> bool:
        return self.method != "GET"

    def templates(self) -> dict[str, str]:
        headers = {f"headers.{name}": source for name, source in self.headers.items()}
        return {"url": self.url, **headers, "body": self.body}

    async def check(self, db: AsyncSession, org_id: str) -> None:
        site = found[0] if (found := _SITE.match(self.url)) else self.url
        if "{" in site:
            example = "https://example.com/search?q={{ input }}"
            raise HandrailError(f"url: A template cannot choose the host. Write it as in {example}")
        address(site)
        for_url(self.url)
        if self.format == "json":
            for_json(self.body)
        for name, source in self.headers.items():
            if _SECRET_HEADER.search(name) and "{{" not in source:
                raise holds_a_secret(f"headers.{name}")
        if self.body and self.method == "GET":
            raise HandrailError("body: A GET request has none. Remove it, or choose POST.")
        await super().check(db, org_id)

    async def run(self, step: Step) -> Any:
        url = await self._address(step)
        body = await self._body(step)
        kind = "application/json" if self.format == "json" else "text/plain; charset=utf-8"
        headers = CIMultiDict({"Content-Type": kind} if body else {})
        for name, source in self.headers.items():
            text = _bounded(await step.render(source), f"The header {name}")
            headers[name] = re.sub(r"[\x00-\x1f\x7f]+", " ", text).strip()
        headers.update(await self.secret_headers(step, url))
        try:
            async with step.services.outgoing.request(
                self.method,
                url,
                headers=headers,
                data=body or None,
                allow_redirects=not (self.has_effect or self.credential or self.headers),
                timeout=aiohttp.ClientTimeout(total=self.timeout_seconds),
            ) as response:
                content = await read_up_to(response, MOST_BYTES)
        except (aiohttp.ClientError, TimeoutError, UnicodeError) as error:
            may_have_arrived = not isinstance(error, aiohttp.ClientConnectorError)
            advice = UNKNOWN if may_have_arrived and self.has_effect else "Check the address."
            cause = f"{url.origin()} cannot be reached: {why_unreachable(error)}"
            raise HandrailError(f"{cause}. {advice}") from None
        if len(content) > MOST_BYTES:
            raise HandrailError(f"The answer is over {MOST_BYTES:,} bytes. Ask for less.")
        answer = await without_secrets(step, _read(content, response))
        if response.status >= 300 and self.if_refused == "fail":
            raise _refused(url, response.status, answer)
        return {"status": response.status, "body": answer}

    async def _address(self, step: Step) -> URL:
        text = _bounded(await step.render(for_url(self.url.strip())), "The address")
        # Some servers decode a path before they resolve it, or know other separators.
        if {".", ".."} & set(re.split(r"[/\\;]", unquote(text.partition("?")[0]))):
            raise HandrailError('The address has "." or ".." in its path. Check what is inserted.')
        return address(text)

    async def _body(self, step: Step) -> bytes:
        if self.body and self.format == "json":
            return json.dumps(await step.render_json(self.body), ensure_ascii=False).encode()
        return (await step.render(self.body)).encode()


def _bounded(text: str, what: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise HandrailError(f"{what} is over {_MOST_CHARACTERS:,} characters. Use the body.")
    return text


def _read(content: bytes, response: aiohttp.ClientResponse) -> Any:
    text = displayable(decode(content, response.get_encoding() if response.charset else None).text)
    if response.content_type.endswith("json"):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text


def _refused(url: URL, status: int, answer: Any) -> HandrailError:
    if status < 400:
        advice = "A redirect is followed only for a GET with no headers: use the new address."
    else:
        said = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        advice = "Check the credential." if status in (401, 403) else "Check the request."
        advice += f" It said: {said[:500]}" if said else ""
    return HandrailError(f"{url.origin()} answered HTTP {status}. {advice}")
