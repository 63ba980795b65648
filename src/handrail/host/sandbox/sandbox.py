"""Prepares commands for a mechanism, and does what all mechanisms have in common."""

import asyncio
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from handrail.bridge.registry import Registry
from handrail.host.sandbox import variables
from handrail.host.sandbox.arrivals import Arrivals, remove_new_sockets
from handrail.host.sandbox.contract import Confined, Confinement, Mechanism, Request
from handrail.host.sandbox.layout import lay_out, private_paths, protected_paths, reserved_paths
from handrail.host.sandbox.survey import Surveys
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.permissions import SandboxReport


class Sandbox:
    def __init__(self, report: SandboxReport, mechanism: Mechanism | None = None) -> None:
        self.report = report
        self._mechanism = mechanism
        self._surveys = Surveys()
        self._watching: set[Arrivals] = set()
        self._lock = threading.Lock()

    async def confine(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        confinement: Confinement,
        port: int | None = None,
    ) -> Confined:
        if port is not None and not 1024 <= port <= 65535:  # lower ones take a capability
            raise HandrailError(f"A sandboxed job's port must be from 1024 to 65535, not {port}.")
        if port and Registry(env).has_port(port):  # Seatbelt opens a declared port both ways
            raise HandrailError(f"Port {port} is the editor bridge's. Choose another.")
        command = Confined(argv, variables.without_secrets(env))
        if not self._mechanism:
            return command
        if "/" in confinement.folders:
            raise HandrailError("The sandbox cannot hold a workspace that is the whole machine.")
        # In a thread, because the first look at a large tree takes a while.
        work = asyncio.get_running_loop().run_in_executor(
            None, self._prepare, self._mechanism, command, cwd, env, confinement, port
        )
        try:
            await asyncio.shield(work)
        except asyncio.CancelledError:
            work.add_done_callback(lambda _: command.close())
            raise
        return command

    @contextmanager
    def approved(self) -> Iterator[None]:
        """Protected files that appear within this block are not blamed on a running job."""
        before = {arrivals: arrivals.present() for arrivals in list(self._watching)}
        try:
            yield
        finally:
            for arrivals, present in before.items():
                arrivals.accept_all_but(present)

    def _prepare(
        self,
        mechanism: Mechanism,
        command: Confined,
        cwd: str,
        env: Mapping[str, str],
        confinement: Confinement,
        port: int | None,
    ) -> None:
        try:
            findings = self._surveys.look(confinement)
            caches = os.path.join(os.path.realpath(confinement.cache_folder), "tools")
            variables.use_private_caches(command.env, caches)
            variables.defer_loader_settings(command)
            private = private_paths(confinement, env)
            protected = protected_paths(findings)
            layout = lay_out(confinement, findings, protected, private, caches)
            reserved = reserved_paths(protected, layout, env)
            with self._lock:
                mechanism.wrap(command, Request(cwd, layout, private, confinement, port, reserved))
            if mechanism.guards_new_names:
                command.cleanup.callback(remove_new_sockets, self._surveys, confinement, findings)
                return
            arrivals = Arrivals.begin(self._surveys, confinement, findings)
        except BaseException as error:
            command.close()
            if isinstance(error, OSError):
                raise HandrailError(f"The sandbox could not be set up: {error}") from error
            raise
        self._watching.add(arrivals)
        command.cleanup.callback(self._watching.discard, arrivals)
        command.cleanup.callback(lambda: command.notices.extend(arrivals.end()))
