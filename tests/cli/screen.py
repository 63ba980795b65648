"""The real `handrail` command on a pseudo-terminal, with an emulator to read its screen."""

import time

import pexpect
import pyte

QUESTION = "Approve?"
COMPOSER = "Say what to do."


class Screen:
    """`rows` is so large by default that nothing scrolls away."""

    def __init__(self, project, *arguments, columns=80, rows=300, program=None):
        self.raw = b""
        self._screen = pyte.HistoryScreen(columns, rows, history=10_000)
        self._stream = pyte.ByteStream(self._screen)
        self.process = pexpect.spawn(
            program or project.program,
            list(arguments),
            cwd=project.root,
            env={**project.env, "TERM": "xterm-256color"},
            dimensions=(rows, columns),
        )
        self.process.delaybeforesend = None
        self._screen.write_process_input = self.process.send

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def _rows(self):
        return [*self._screen.history.top, *(row for _, row in sorted(self._screen.buffer.items()))]

    @property
    def text(self):
        return "\n".join(map(_line, self._rows)).strip()

    def colour_of(self, text):
        row = next(row for row in self._rows if text in _line(row))
        return row[_line(row).index(text)].fg

    def type(self, keys):
        self.process.send(keys)

    def wait_for(self, text, times=1):
        deadline = time.monotonic() + 60
        while self.text.count(text) < times:
            assert self._read() and time.monotonic() < deadline, f"no {text!r} in:\n{self.text}"

    def send(self, message):
        self.wait_for(COMPOSER)
        self.type(message)
        self.wait_for(f"> {message}")
        self.type("\r")

    def exit_status(self):
        deadline = time.monotonic() + 60
        while self._read():
            assert time.monotonic() < deadline, f"still running:\n{self.text}"
        return self.process.wait()

    def _read(self):
        try:
            data = self.process.read_nonblocking(1 << 16, timeout=0.1)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += data
        self._stream.feed(data)
        return True


def _line(row):
    return "".join(row[column].data for column in range(max(row, default=-1) + 1)).rstrip()
