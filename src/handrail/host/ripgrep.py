"""Listing and searching through ripgrep, which knows the ignore files."""

import asyncio
import codecs
import functools
import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Callable, Sequence

from handrail.protocol.errors import HandrailError

MAX_SECONDS = 60
MAX_LINE_BYTES = 1000
MAX_PATHS = 200_000
MAX_MATCHES = 10_000
Keep = Callable[[str], object]
_COMMON = ("--no-config", "--no-messages", "--no-require-git", "--null", "--hidden", "-g", "!.git")
_MATCH = re.compile(rb"([^\0]*)\0(\d+):(.*)\n")
# From Python's name of an encoding to its label in the WHATWG Encoding Standard.
_LABELS = {
    **{name: name for name in ("ascii", "big5", "cp866", "gb2312", "gb18030", "gbk", "utf-8")},
    **{name: name for name in ("koi8-r", "koi8-u", "shift_jis", "tis-620", "utf-16")},
    **{f"cp{n}": f"windows-{n}" for n in (874, *range(1250, 1259))},
    **{f"iso8859-{n}": f"iso-8859-{n}" for n in (*range(1, 12), *range(13, 17))},
    "cp932": "shift_jis",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
    "cp949": "euc-kr",
    "euc_kr": "euc-kr",
    "cp950": "big5",
    "big5hkscs": "big5",
    "mac-roman": "macintosh",
    "mac-cyrillic": "x-mac-cyrillic",
    "utf-8-sig": "utf-8",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
}


@functools.cache
def program() -> str:
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    if found := shutil.which("rg", path=os.pathsep.join([*folders, *os.get_exec_path()])):
        return found
    raise HandrailError("ripgrep (rg) is missing. Reinstall Handrail, or put rg on PATH.")


async def list_files(
    path: str, names: Sequence[str], keep: Keep = bool, jail: Sequence[str] = ()
) -> tuple[list[str], bool]:
    """The paths below `path` that are to be kept, and whether those are all."""
    return await _paths(["--files", *_only(names), "--", path], keep, jail)


async def list_other_than_utf8(
    path: str, names: Sequence[str], keep: Keep, jail: Sequence[str]
) -> list[str]:
    """The files with a NUL or with bytes that are not UTF-8, which includes binary ones."""
    options = ["--files-with-matches", "--text", "--invert-match", "--regexp", r"^[^\x00]*$"]
    paths, _ = await _paths([*options, *_only(names), "--", path], keep, jail)
    return paths


async def _paths(arguments: list[str], keep: Keep, jail: Sequence[str]) -> tuple[list[str], bool]:
    paths: list[str] = []

    def take(output: bytes) -> bytes | None:
        whole, _, rest = output.rpartition(b"\0")
        paths.extend(filter(keep, os.fsdecode(whole).split("\0") if whole else ()))
        return rest if len(paths) < MAX_PATHS else None

    return paths, await _run(arguments, take, jail)


async def search(
    pattern: str,
    path: str,
    names: Sequence[str],
    keep: Keep,
    ignore_case: bool,
    jail: Sequence[str] = (),
    given: bytes = b"",
    encoding: str | None = None,
) -> tuple[list[tuple[str, int, str]], bool]:
    """The path, number and text of matching lines, and whether those are all.

    The path `-` stands for the text that is `given`. `encoding` is a name that Python knows,
    and holds for the files without a UTF-16 byte-order mark.
    """
    if "\0" in pattern:
        raise HandrailError("A pattern cannot hold a NUL. Write it as \\x00.")
    options = ["--line-number", "--with-filename", "--no-heading", "--crlf", "--engine=auto"]
    options += [f"--max-columns={MAX_LINE_BYTES}", "--max-columns-preview"]
    options += [f"--max-count={MAX_MATCHES}"]  # it holds all of a file's matches before it prints
    options += ["--ignore-case"] * ignore_case + _only(names)
    options += [f"--encoding={_label(encoding)}"] if encoding else []
    matches: list[tuple[str, int, str]] = []
    start, is_kept = b"\n" + os.fsencode(path), functools.cache(keep)

    def take(output: bytes) -> bytes | None:
        position = 0
        while found := _MATCH.match(output, position):
            # A notice about a binary file has no NUL, and so ends up in front of the next path.
            name = os.fsdecode(found[1][found[1].rfind(start) + 1 :])
            if is_kept(name):
                text = found[3].decode(errors="replace").removesuffix("\r")
                matches.append((name, int(found[2]), text))
            position = found.end()
        return output[position:] if len(matches) < MAX_MATCHES else None

    return matches, await _run([*options, "--regexp", pattern, "--", path], take, jail, given)


def _label(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise HandrailError(
            f"Unknown encoding {encoding[:40]!r}. Name one such as cp1252, gbk or utf-16-le."
        ) from None
    if name not in _LABELS:
        raise HandrailError(f"Files in {name} cannot be searched. Read them with that `encoding`.")
    return _LABELS[name]


def _only(names: Sequence[str]) -> list[str]:
    """As a file type, because `--glob` would override the ignore files."""
    if not names or any(":" in name for name in names):
        return []
    return [*(f"--type-add=wanted:{name}" for name in names), "--type=wanted"]


async def _run(
    arguments: Sequence[str],
    take: Callable[[bytes], bytes | None],
    jail: Sequence[str],
    given: bytes = b"",
) -> bool:
    """`take` returns what it could not use yet, or None for enough. True if all was read."""
    process = await asyncio.create_subprocess_exec(
        *jail,
        program(),
        *_COMMON,
        *arguments,
        stdin=subprocess.PIPE if given else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    assert process.stdout and process.stderr
    if process.stdin:
        process.stdin.write(given)
        process.stdin.close()
    complaints = asyncio.ensure_future(process.stderr.read())
    rest: bytes | None = b""
    complete = False
    try:
        async with asyncio.timeout(MAX_SECONDS):
            while rest is not None and not complete:
                chunk = await process.stdout.read(2**18)
                rest, complete = take(rest + chunk), not chunk
    except TimeoutError:
        raise HandrailError(f"It took over {MAX_SECONDS} s. Give a narrower path.") from None
    finally:
        if not complete and process.returncode is None:
            process.kill()
        await process.stdout.read()
        await process.wait()
    complaint = (await complaints).decode(errors="replace").strip()
    if process.returncode == 2 and re.search("regex|PCRE2|glob", complaint):
        raise HandrailError(f"{complaint[:1000]}\nPut a backslash before literal ( ) [ ] {{ }}.")
    if jail and complaint.startswith("bwrap:"):
        raise HandrailError(f"The search could not be confined: {complaint[:1000]}")
    if complete and process.returncode not in (0, 1, 2):
        raise HandrailError(f"ripgrep crashed ({process.returncode}). Give a narrower path.")
    return complete
