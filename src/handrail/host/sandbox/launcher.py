"""Puts the code in `inside` in front of a command."""

import marshal
import os
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from handrail.host.sandbox.contract import Confined

assert sys.platform == "linux"

# Neither a virtual environment's link nor a file read anew: a command may be able to change those.
PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
_PACKAGE = "handrail.host.sandbox.inside"
_IN_ORDER_OF_IMPORT = ("libc", "names", "errands", "clerk", "launch")
_START = f"""
import marshal, sys
modules, steps = marshal.loads(open(int(sys.argv[1]), "rb", 0).read())
package = sys.modules["{_PACKAGE}"] = type(sys)("")
for name, code in modules:
    module = vars(package)[name] = sys.modules["{_PACKAGE}." + name] = type(sys)(name)
    exec(code, vars(module))
module.main(steps, sys.argv[2:])
"""


def _code_of(name: str) -> object:
    spec: Any = find_spec(f"{_PACKAGE}.{name}")
    return spec.loader.get_code(spec.name)


_MODULES = [(name, _code_of(name)) for name in _IN_ORDER_OF_IMPORT]


def launch_with(command: Confined, steps: Mapping[str, object]) -> None:
    content: Any = (_MODULES, steps)
    command.argv[:0] = [PYTHON, "-ISB", "-c", _START, in_memory(command, marshal.dumps(content))]


def in_memory(command: Confined, content: bytes) -> str:
    """The descriptor at which the command can read this."""
    descriptor = os.memfd_create("sandbox")
    number = command.hand_over(descriptor)
    os.pwrite(descriptor, content, 0)
    return number
