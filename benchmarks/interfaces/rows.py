"""The features. Each is done once, by a function that checks it and gives its milliseconds."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from history import RARE_WORD, READS_IN_A_TASK, read
from inputs import FIRST_LINE, USUAL, Inputs
from interface import Interface
from support.scripted_model import call

Measure = Callable[[Interface, Inputs], float]
_serial = count()


@dataclass
class Row:
    title: str
    needs: str  # the method of an interface that offers it
    measure: Measure


ROWS: list[Row] = []


def row(title: str, needs: str = "task") -> Callable[[Measure], None]:
    """The title names sizes in braces."""
    sizes = USUAL | {"items": USUAL["tasks"] * (READS_IN_A_TASK + 3)}
    both = {name: f"{size:,} → {size * 10:,}" for name, size in sizes.items()}
    return lambda measure: ROWS.append(Row(title.format(**both), needs, measure))


def timed(user: Interface, method: str, *arguments: object) -> float:
    user.start_clock()
    getattr(user, method)(*arguments)
    return user.milliseconds()


def until_asked(user: Interface, method: str, *arguments: object) -> float:
    """Until the model has the request."""
    taken = []
    user.model.play(lambda _: taken.append(user.milliseconds()) or "Done.")
    timed(user, method, *arguments)
    return taken[0]


def played(user: Interface, *steps: object, expecting: str = "") -> float:
    """From the model's first reply until the user has the task's result."""
    user.model.play(lambda _: user.start_clock() or steps[0], *steps[1:])
    user.latest = user.task("Do it.")
    taken = user.milliseconds()
    assert not user.model.steps, "the task ended early"
    assert all(expecting in result for result in user.model.results), user.model.results[-1][:500]
    return taken


def edit_many(user: Interface, inputs: Inputs) -> float:
    lines = {path: inputs.unique_line(path) for path in inputs.sources[: inputs.edits]}
    mark = f"# edit {next(_serial)}"
    edits = [
        call("edit_file", path=path, old_text=line, new_text=f"{mark}\n{line}")
        for path, line in lines.items()
    ]
    taken = played(user, edits)
    assert all(mark in (user.folder / path).read_text() for path in lines), user.model.results
    return taken


# The history comes first, before other rows have added their chats to it.
@row("Open a chat of {items} items", "open")
def _(user, inputs):
    return timed(user, "open", user.history.long_chat)


@row("Send a message in it")
def _(user, inputs):
    return until_asked(user, "task", "Go on.", user.history.long_chat)


@row("Export it", "export")
def _(user, inputs):
    return timed(user, "export", user.history.long_chat)


@row("List the newest of {chats} chats", "list_chats")
def _(user, inputs):
    return timed(user, "list_chats")


@row("Search them", "search_chats")
def _(user, inputs):
    return timed(user, "search_chats", RARE_WORD)


@row("Delete one", "delete")
def _(user, inputs):
    return timed(user, "delete", user.history.short_chats.pop())


@row("Send a message, in {files} files")
def _(user, inputs):
    return until_asked(user, "task", "Why does the connection pool time out?")


@row("Send a message of {prompt_kb} kB")
def _(user, inputs):
    return until_asked(user, "task", "Read:\n" + inputs.prose(inputs.prompt_kb * 1000))


@row("Attach a file of {lines} lines", "attach")
def _(user, inputs):
    taken = until_asked(user, "attach", "long.py")
    assert FIRST_LINE in str(user.model.requests[-1])
    return taken


@row("Attach an image of {image_kb} kB", "attach")
def _(user, inputs):
    taken = until_asked(user, "attach", "image.png")
    assert "data:image/png" in str(user.model.requests[-1])
    return taken


@row("Stream an answer of {answer_kb} kB")
def _(user, inputs):
    return played(user, inputs.prose(inputs.answer_kb * 1000))


@row("Read a page of {lines} lines")
def _(user, inputs):
    return played(user, call("read_file", path="long.py"), expecting=FIRST_LINE)


@row("List {files} files")
def _(user, inputs):
    return played(user, call("list_files"), expecting="long.py")


@row("Search {files} files")
def _(user, inputs):
    return played(user, call("search_files", pattern=r"The long \w+\.$"), expecting="long.py")


@row("Edit a file of {lines} lines")
def _(user, inputs):
    marked = f"# edit {next(_serial)}\n{FIRST_LINE}"
    taken = played(user, call("edit_file", path="long.py", old_text=FIRST_LINE, new_text=marked))
    assert marked in (user.folder / "long.py").read_text(), user.model.results
    return taken


@row("Write a file of {lines} lines")
def _(user, inputs):
    path = f"new{next(_serial)}.py"
    taken = played(user, call("write_file", path=path, content=inputs.long_text))
    (user.folder / path).unlink()
    return taken


@row("Run a command that prints {output_mb} MB")
def _(user, inputs):
    return played(user, call("run", command="cat output.log"), expecting=FIRST_LINE)


@row("A task of {steps} steps")
def _(user, inputs):
    return played(user, *(read(inputs, n, 20) for n in range(inputs.steps)), expecting="1|")


@row("Edit {edits} files")
def _(user, inputs):
    return edit_many(user, inputs)


@row("Review {edits} files", "diff")
def _(user, inputs):
    edit_many(user, inputs)
    return timed(user, "diff", user.latest)


@row("Undo {edits} files", "undo")
def _(user, inputs):
    last = user.folder / inputs.sources[inputs.edits - 1]
    before = last.read_bytes()
    edit_many(user, inputs)
    taken = timed(user, "undo", user.latest)
    assert last.read_bytes() == before
    return taken
