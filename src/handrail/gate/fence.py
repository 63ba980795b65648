"""Keeps a hosted agent inside the task's folders. No approval and no access mode opens this."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from handrail.host.paths import nearest_folder
from handrail.policy.commands.options import program_name
from handrail.policy.commands.parts import Command, Construct, Part
from handrail.policy.commands.reach import parts_of_line, unwrapped
from handrail.policy.commands.words import literal
from handrail.policy.decide import POSIX, Decision
from handrail.protocol.effects import Effect, Place, ReadPath, RunCommand, WriteFile
from handrail.protocol.errors import HandrailError

Locate = Callable[[str], Place]
_DEVICES = re.compile(r"/dev/(null|zero|u?random|std(in|out|err)|fd/\d*)")
_REDIRECT = re.compile(r"""[\d&]*[<>][>|]?\s*["']?([^\s"'<>&]+)""")
_HOME = re.compile(r"""(?<![^\s=<>])"?(~(?![\w+-])|\$HOME\b|\$\{HOME\})"?(/[^\s"';|&<>()]*)?""")
_ATTACHED = re.compile(r"(?:-[A-Za-z]|file://)(/.+|\.\.(?:/.*)?)")  # as in `-o../x`
_WIDER_REPOSITORY = "The repository is larger than the open folder, and git shows all of it."


def fenced(locate: Locate, effect: Effect, decision: Decision) -> Decision:
    """`decision` is what the user's rules say."""
    match effect:
        case ReadPath(place) | WriteFile(place):
            places = iter([place])
        case RunCommand():
            places = _named_by(effect, locate)
        case _:
            return decision
    if outside := next((place for place in places if place.folder is None), None):
        name = outside.named  # where a link leads is not the agent's to learn
        reason = f"{name} is outside the open folder, or leads there. A hosted agent stays inside."
        return Decision("deny", "a hosted agent stays inside the task's folders", reason)
    is_open = decision.verdict != "deny" and not decision.is_granted
    if is_open and isinstance(effect, RunCommand) and _git_sees_more(effect, locate):
        reason = "\n".join(filter(None, [decision.reason, _WIDER_REPOSITORY]))
        basis = "git reaches outside the task's folders"
        return replace(decision, verdict="ask", basis=basis, reason=reason, rule=None)
    return decision


def _git_sees_more(effect: RunCommand, locate: Locate) -> bool:
    """With no path at all, `git log` or `git diff` covers the whole repository."""
    programs = (part.words[0].text for part in _parts_of(effect) if isinstance(part, Command))
    if "git" not in map(program_name, programs):
        return False
    folder = Path(effect.cwd.folder or effect.cwd.path)  # a line may leave an inner repository
    top = next((up for up in (folder, *folder.parents) if os.path.lexists(up / ".git")), folder)
    return locate(str(top)).folder is None


def _parts_of(effect: RunCommand) -> Iterator[Part]:
    if effect.words:
        return unwrapped([Command(effect.command, literal(effect.words))])
    return unwrapped(parts_of_line(effect.command, POSIX))


def _named_by(effect: RunCommand, locate: Locate) -> Iterator[Place]:
    """As far as the text shows. What a program opens by itself is not seen."""
    yield effect.cwd
    cwd = effect.cwd.path  # a plain command's own `cd` is in that already
    for part in _parts_of(effect):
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
    pieces = [piece for whole in texts for piece in whole.split("=", 1) if piece]
    attached = [found[1] for found in map(_ATTACHED.fullmatch, pieces) if found]
    for text in dict.fromkeys([*attached, *pieces]):
        if _DEVICES.fullmatch(text):
            continue
        try:
            place = locate(os.path.join(cwd, os.path.expanduser(text)))
        except HandrailError:
            continue
        above = nearest_folder(place.path)
        if os.path.lexists(place.path) or os.path.dirname(above) != above:
            yield place
