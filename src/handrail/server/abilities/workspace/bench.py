"""What the tools work with on the server: one folder, and no editor."""

import os
import posixpath

from handrail.host.activity import FileActivity
from handrail.host.editors import Editors
from handrail.host.environment import Shell
from handrail.host.jobs import Jobs
from handrail.host.paths import is_within, locate
from handrail.library.shelves import Shelves
from handrail.policy.privacy import Privacy
from handrail.protocol.effects import Place
from handrail.protocol.settings import Settings
from handrail.server.abilities.workspace.jail import INSIDE, Jail
from handrail.server.hosted.turn import Turn
from handrail.tools.base import Bench

_MAX_FILE_BYTES = 2 * 2**20  # all of the node's chats and its heartbeat wait while one is edited


class HostedBench(Bench, frozen=True):
    def locate(self, path: str | None) -> Place:
        """Takes paths as a command sees them, also where a link that it made holds one."""
        place = locate(self._on_the_server(path or "."), self.folders)
        if place.folder is None and is_within(place.path, INSIDE):
            return locate(self._on_the_server(place.path), self.folders)
        return place

    def _on_the_server(self, path: str) -> str:
        if path == INSIDE or path.startswith(f"{INSIDE}/"):
            path = posixpath.relpath(path, INSIDE)
        return os.path.join(".", path)  # so that ~ is only a name


def bench_for(turn: Turn, folder: str, jail: Jail | None) -> Bench:
    activity, privacy = FileActivity(), Privacy((folder,), (), (), lambda _: "")
    return HostedBench(
        chat=turn.chat.id,
        task=turn.id,
        folders=[folder],
        env={},
        outside_env={},
        shell=Shell("bash", ("bash", "-c")),
        settings=Settings(),
        editors=Editors(activity),
        activity=activity,
        jobs=Jobs(),
        privacy=privacy,
        redactor=turn.redactor,
        seen=turn.journal.seen,
        blob=turn.journal.blob,
        is_trusted=False,
        shelves=Shelves([folder], "", "", privacy),
        ripgrep_jail=jail.around_ripgrep(folder) if jail else (),
        max_file_bytes=_MAX_FILE_BYTES,
    )
