"""The operating system's sandbox, for commands that no person looked at.

    sandbox = await detect(env)
    confined = await sandbox.confine(argv, cwd, env, confinement, port)
    try:
        ...  # start confined.argv in cwd and a new session, with confined.env and .pass_fds
    finally:
        notices = confined.close()  # once its last process has gone, or if it never started

`confine` raises HandrailError if the command cannot be confined, as when its port is taken.

Under bubblewrap the command is in a session of its own. The output pipe stays open exactly as
long as any of its processes lives, and the first of them keeps the environment it was given.

No kernel can tell afterwards who made a file, so `close` sets aside every protected file that
appeared meanwhile. Put edits and commands that the user approved in `with sandbox.approved():`.
"""

from handrail.host.sandbox.blocked import looks_blocked
from handrail.host.sandbox.contract import Confined, Confinement
from handrail.host.sandbox.detection import detect
from handrail.host.sandbox.sandbox import Sandbox

__all__ = ["Confined", "Confinement", "Sandbox", "detect", "looks_blocked"]
