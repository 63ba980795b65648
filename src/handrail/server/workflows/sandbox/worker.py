"""A process of the sandbox. It answers a line of JSON with a line, until its input closes."""

import json
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from liquid.exceptions import LiquidError, ResourceLimitError

from handrail.server.workflows.sandbox import languages

_CPU_SECONDS = 2
_MEMORY_BYTES = 512 * 2**20
_MOST_ANSWER = 4_000_000
_JOBS: dict[str, Callable[[str, Any], Any]] = {
    "render": languages.render,
    "references": languages.references,
    "extract": languages.extract,
    "check_query": languages.check_query,
}


def _answer(line: bytes) -> bytes:
    try:
        job, source, value = json.loads(line, object_hook=languages.JsonObject)
        answer = json.dumps([None, _JOBS[job](source, value)], ensure_ascii=False)
        if len(answer) > _MOST_ANSWER:
            raise MemoryError
    except Exception as error:  # whatever a template or a query provokes is its own failure
        answer = json.dumps([_cause(error)[:300], None], ensure_ascii=False)
    return answer.encode(errors="replace") + b"\n"


def _cause(error: Exception) -> str:
    match error:
        case MemoryError() | RecursionError() | ResourceLimitError():
            return "it makes too much, or loops or nests too often"
        case LiquidError(token=token) if token and token.start_index >= 0:
            line = token.source.count("\n", 0, token.start_index) + 1
            if token.value.isidentifier() and token.source.endswith(".", 0, token.start_index):
                cause = f'{token.value} is a word of Liquid, so write ["{token.value}"] for it'
                return f"{cause} and its dot, on line {line}"
            return f"{error.message}, on line {line}"
        case LiquidError():
            return str(error.message)
    return str(error).partition("\n")[0].rstrip(":.")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which then ends this
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # macOS refuses, and so does a limit that is lower already
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    for line in sys.stdin.buffer:
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)  # its signal ends the process
        sys.stdout.buffer.write(_answer(line))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
