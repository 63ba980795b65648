"""Times each feature through each interface, at a usual size and at ten times that.

Usage: .venv/bin/python benchmarks/interfaces [cli] [vscode] [acp] [api] [server] [--only WORD]

It prints a Markdown table of medians. The model answers at once, and access is `auto`, so commands
run in the sandbox. Sending or attaching lasts until the model has the request. A row with a tool or
an answer lasts from the model's first reply until the user has the task's result.
VS Code needs code-server and chromium, as the end-to-end tests do.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from copy import deepcopy
from functools import partial
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from history import make_history
from inputs import WINDOW_TOKENS, Inputs
from interface import Interface
from rows import ROWS, Row
from support.project import MODEL, Project
from support.scripted_model import ScriptedModel
from through_acp import Acp
from through_api import Api
from through_cli import Cli
from through_server import Server
from through_vscode import VsCode

from handrail.models.providers import LOCAL_SERVERS

INTERFACES = {"cli": Cli, "vscode": VsCode, "acp": Acp, "api": Api, "server": Server}
SCALES = (1, 10)
Kinds = list[type[Interface]]


def each_interface(folder: Path, scale: int, kinds: Kinds) -> Iterator[Interface]:
    """Each finds the same files, chats and index."""
    with closing(ScriptedModel()) as model, closing(Project(folder, model)) as project:
        # Some clients list models, and local servers would add their own time to that.
        project.env.update(dict.fromkeys(["OLLAMA_HOST", *LOCAL_SERVERS], f"{model.url}/none"))
        project.configure(f'[models."{MODEL}"]\ncontext_window = {WINDOW_TOKENS}\n')
        inputs = Inputs(project.root, scale)
        project.commit()
        with Api(project, inputs, None) as api:
            history = make_history(partial(api.task, ide_context=False), model, inputs)
            api.build_index()
        project.close()
        shutil.copytree(project.home, folder / "first-home")
        for kind in kinds:
            with kind(project, inputs, deepcopy(history)) as user:
                yield user
            project.close()
            project.git("checkout", "-q", ".")
            shutil.rmtree(project.home)
            shutil.copytree(folder / "first-home", project.home)


def measure(user: Interface, row: Row, rounds: int) -> float:
    times = [row.measure(user, user.inputs) for _ in range(rounds)]
    user.model.requests.clear()
    return median(times)


def cell(figures: list[float]) -> str:
    if not figures:
        return "not offered"
    usual, large = figures
    text = " → ".join(f"{ms:,.0f}" if ms >= 9.95 else f"{ms:.1f}" for ms in figures)
    return f"**{text}**" if large > 10 * usual else text


def main(kinds: Kinds, rows: list[Row], rounds: int) -> None:
    figures = {(row.title, kind): [] for row in rows for kind in kinds}
    for scale in SCALES:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            closing(each_interface(Path(folder).resolve(), scale, kinds)) as users,
        ):
            for user in users:
                for row in rows:
                    if hasattr(user, row.needs):
                        figures[row.title, type(user)].append(ms := measure(user, row, rounds))
                        print(f"{user.title} x{scale}, {row.title}: {ms:.0f}", file=sys.stderr)
    print(f"| Milliseconds | {' | '.join(kind.title for kind in kinds)} |")
    print(f"|---|{'--:|' * len(kinds)}")
    for row in rows:
        print(f"| {row.title} | {' | '.join(cell(figures[row.title, kind]) for kind in kinds)} |")
    print("\nA figure in bold grew more than tenfold.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("interfaces", nargs="*", metavar="|".join(INTERFACES))
    parser.add_argument("--only", default="", metavar="WORD", help="the rows that have this word")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    if unknown := set(given.interfaces) - set(INTERFACES):
        parser.error(f"unknown interface: {', '.join(unknown)}")
    if not (chosen := [row for row in ROWS if given.only.lower() in row.title.lower()]):
        parser.error(f"no row has the word {given.only}")
    main([INTERFACES[name] for name in given.interfaces or INTERFACES], chosen, given.rounds)
