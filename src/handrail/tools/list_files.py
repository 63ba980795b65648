from collections import Counter

from handrail.host import ripgrep
from handrail.host.text import displayable
from handrail.protocol.effects import ReadPath
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool, count
from handrail.tools.globs import Selection

MAX_ROWS = 200


class ListFiles(Arguments, frozen=True):
    path: str | None = None
    glob: str | None = None


def prepare(arguments: ListFiles, bench: Bench) -> Plan:
    place = bench.locate(arguments.path)

    async def execute(_: Permit) -> Outcome:
        selection = Selection(place, arguments.glob, bench)
        found, complete = await ripgrep.list_files(
            place.path, selection.names, selection.keeps, bench.ripgrep_jail
        )
        paths = sorted(map(selection.shown, found))
        summary = ("" if complete else "over ") + count(len(paths), "file")
        rows = paths
        if len(paths) > MAX_ROWS:
            rows = [*_outline(paths), f"[{summary} in all; narrow the path or glob to see more]"]
        return Outcome(displayable("\n".join(rows)) or "No files.", summary)

    return Plan(ReadPath(place), execute)


def _outline(paths: list[str]) -> list[str]:
    """The deepest view of the tree that fits, with a count for each closed folder."""
    split = [path.split("/") for path in paths]
    best: Counter[str] = Counter()
    for depth in range(1, max(map(len, split)) + 1):
        view = Counter("/".join(parts[:depth]) + "/" * (len(parts) > depth) for parts in split)
        if len(view) > MAX_ROWS and len(best) > 1:
            break
        best = view
    rows = [f"{name} ({count(n, 'file')})" if name[-1] == "/" else name for name, n in best.items()]
    return rows[:MAX_ROWS]


TOOL = Tool(
    "list_files",
    "search",
    "List the files below a folder, without ignored ones. glob: for example *.py or src/**/*.ts.",
    ListFiles,
    lambda arguments: " ".join(filter(None, ["List", arguments.path or ".", arguments.glob])),
    prepare,
)
