"""The chats that are there before anything is timed."""

from collections.abc import Callable

from inputs import Inputs
from interface import History
from support.scripted_model import Call, ScriptedModel, call

READS_IN_A_TASK = 17  # with its prompt, answer and result, 20 items
LONG_TITLE, RARE_WORD = "The long chat", "quokka"


def read(inputs: Inputs, number: int, lines: int) -> Call:
    return call("read_file", path=inputs.sources[number % len(inputs.sources)], end_line=lines)


def make_history(task: Callable[..., str], model: ScriptedModel, inputs: Inputs) -> History:
    prose, short, long = inputs.prose(1000 * (inputs.chats + inputs.tasks)), [], None
    answers = (prose[start : start + 1000] for start in range(0, len(prose), 1000))
    for number in range(inputs.chats):
        model.play(next(answers))
        short.append(task(f"Short chat {number}." if number else f"About the {RARE_WORD}."))
    for number in range(inputs.tasks):
        first = number * READS_IN_A_TASK
        model.play([read(inputs, first + n, 5) for n in range(READS_IN_A_TASK)], next(answers))
        long = task(LONG_TITLE, long)
        model.requests.clear()
    return History(long, short)
