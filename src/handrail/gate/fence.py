"""Keeps a hosted agent inside the task's folders. No approval and no access mode opens this."""

import os
import re
from collections.abc import Callable, Iterator

from handrail.host.paths import nearest_folder
from handrail.policy.commands.parts import Command, Construct
from handrail.policy.commands.reach import parts_of_line, unwrapped
from handrail.policy.commands.words import literal
from handrail.policy.decide import POSIX, Decision
from handrail.protocol.effects import Effect, Place, ReadPath, RunCommand, WriteFile
from handrail.protocol.errors import HandrailError

Locate = Callable[[str], Place]
_DEVICES = re.compile(r"/dev/(null|zero|u?random|std(in|out|err)|fd/\d*)")
_REDIRECT = re.compile(r"""[\d&]*[<>][>|]?\s*["']?([^\s"'<>&]+)""")
_HOME = re.compile(r"""(?<![^\s=<>])"?(~(?![\w+-])|\$HOME\b|\$\{HOME\})"?(/[^\s"';|&<>()]*)?""")


def fenced(effect: Effect, locate: Locate) -> Decision | None:
    match effect:
        case ReadPath(place) | WriteFile(place):
            places = iter([place])
        case RunCommand():
            places = _named_by(effect, locate)
        case _:
            return None
    if outside := next((place for place in places if place.folder is None), None):
        name = outside.named  # where a link leads is not the agent's to learn
        reason = f"{name} is outside the open folder, or leads there. A hosted agent stays inside."
        return Decision("deny", "a hosted agent stays inside the task's folders", reason)
    return None


def _named_by(effect: RunCommand, locate: Locate) -> Iterator[Place]:
    """As far as the text shows. What a program opens by itself is not seen."""
    yield effect.cwd
    cwd = effect.cwd.path  # a plain command's own `cd` is in that already
    plain = [Command(effect.command, literal(effect.words))] if effect.words else []
    for part in unwrapped([*plain] or parts_of_line(effect.command, POSIX)):
        texts = []
        if isinstance(part, Command):
            texts = [word.text for word in part.words[1:]]
            if any(word.computed for word in part.words):
                texts += (f"~{rest}" for _, rest in _HOME.findall(part.source))
        elif isinstance(part, Construct) and (redirect := _REDIRECT.match(part.source)):
            texts = [_HOME.sub(r"~\2", redirect[1])]
        is_cd = isinstance(part, Command) and part.words[0].text in ("cd", "pushd")
        places = list(_places(texts or ["~"] * is_cd, cwd, locate))
        yield from places
        cwd = places[-1].path if is_cd and places else cwd


def _places(texts: list[str], cwd: str, locate: Locate) -> Iterator[Place]:
    """Text such as `/api/` is taken for a path only if its first step from the root exists."""
    for text in dict.fromkeys(piece for whole in texts for piece in whole.split("=", 1) if piece):
        if _DEVICES.fullmatch(text):
            continue
        try:
            place = locate(os.path.join(cwd, os.path.expanduser(text)))
        except HandrailError:
            continue
        above = nearest_folder(place.path)
        if os.path.lexists(place.path) or os.path.dirname(above) != above:
            yield place
