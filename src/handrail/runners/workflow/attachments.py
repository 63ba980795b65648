"""The files that a workflow offers. None is fetched until the user asks for it."""

import binascii
import mimetypes
import re
from urllib.parse import urlsplit

from handrail.agent.journal import Journal
from handrail.host.files import digest
from handrail.protocol.items import AttachmentItem
from handrail.runners.workflow.reply import Offer

MAX_URL_CHARACTERS = 4000
_DATA = re.compile(r"data:([^;,]*)(?:;[^;,]*)*?;base64,", re.IGNORECASE)
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # of Windows


def offered(
    offers: list[Offer], journal: Journal
) -> tuple[list[AttachmentItem], dict[str, bytes], list[str]]:
    """Their items, the content that came with the reply, and the unusable ones in words."""
    items, blobs, unusable = [], {}, []
    for offer in offers:
        inline = _DATA.match(offer.url[:300])
        media_type = offer.media_type or (inline and inline[1]) or "application/octet-stream"
        name = _file_name(offer.name, media_type)
        size, host, source = offer.size, "", offer.url
        try:
            if inline:
                encoded = "".join(offer.url[inline.end() :].split())
                content = binascii.a2b_base64(encoded, strict_mode=True)
                size, source = len(content), digest(content)
                blobs[source] = content
            else:
                host = _host(offer.url)
        except ValueError:
            unusable.append(f"the attachment {name}, which is neither an http(s) link nor base64")
            continue
        number = journal.feed.new_id()
        items.append(AttachmentItem(number, journal.task, name, media_type, size, host, source))
    return items, blobs, unusable


def _host(url: str) -> str:
    parts = urlsplit(url)
    is_plain = parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc
    if not is_plain or len(url) > MAX_URL_CHARACTERS:
        raise ValueError
    return parts.netloc.encode("idna").decode()


def _file_name(given: str, media_type: str) -> str:
    """One that is safe to save under anywhere: it has no folder, and is not hidden."""
    last = re.split(r"[/\\]", given)[-1]
    name = "".join(c if c.isprintable() and c not in '<>:"|?*' else "_" for c in last)
    name = name.encode()[-200:].decode(errors="ignore").lstrip(". -").rstrip(". ")
    if not name:
        return "attachment" + (mimetypes.guess_extension(media_type) or ".bin")
    return f"_{name}" if _DEVICE.match(name) else name
