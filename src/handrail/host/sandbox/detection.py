"""Finds the strongest mechanism that really works on this machine."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Mapping

from handrail.host.sandbox import variables
from handrail.host.sandbox.contract import Confinement, Mechanism
from handrail.host.sandbox.sandbox import Sandbox
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.permissions import SandboxReport

MECHANISMS = ("bubblewrap", "landlock", "seatbelt", "none")
_NATIVE = {"linux": ("bubblewrap", "landlock"), "darwin": ("seatbelt",)}
_PROBE = ("/bin/sh", "-c", "echo >allowed && ! (echo >../forbidden) 2>/dev/null")
_PROBE_SECONDS = 20
_detected: dict[str | None, Sandbox] = {}


async def detect(env: Mapping[str, str], wanted: str | None = None) -> Sandbox:
    """If `wanted` does not work there is no sandbox, and the report says why."""
    if wanted not in (None, *MECHANISMS):
        raise HandrailError(f'There is no sandbox "{wanted}". Choose from {", ".join(MECHANISMS)}.')
    if wanted not in _detected:
        _detected.setdefault(wanted, await _choose(env, wanted))
    return _detected[wanted]


async def _choose(env: Mapping[str, str], wanted: str | None) -> Sandbox:
    reasons: dict[str, None] = {}  # in order, and each once
    for name in [wanted] if wanted else _NATIVE.get(sys.platform, ()):
        if name == "none":
            reasons["The sandbox is turned off in the settings."] = None
            break
        try:
            for mechanism in _load(name, env):
                if not (complaint := await _probe(Sandbox(mechanism.report, mechanism))):
                    mechanism.report.not_enforced.extend(reasons)
                    return Sandbox(mechanism.report, mechanism)
                reasons[f"{name.capitalize()} failed its test: {complaint}"] = None
        except (HandrailError, OSError, subprocess.TimeoutExpired) as error:
            reasons[f"{name.capitalize()} cannot be used: {error}"] = None
    missing = ["Commands can read, write and reach all that you can.", *reasons]
    return Sandbox(SandboxReport("none", "none", [variables.PROMISE], missing))


def _load(name: str, env: Mapping[str, str]) -> list[Mechanism]:
    """Its forms, the strongest first."""
    if sys.platform == "linux":
        if name == "bubblewrap":
            from handrail.host.sandbox.bubblewrap import Bubblewrap

            # The clerk fails where Yama forbids tracing, or a container has a listener of its own.
            return [Bubblewrap(env), Bubblewrap(env, landlock_abi=0)]
        if name == "landlock":
            from handrail.host.sandbox.landlock import Landlock

            return [Landlock()]
    if sys.platform == "darwin" and name == "seatbelt":
        from handrail.host.sandbox.seatbelt import Seatbelt

        return [Seatbelt()]
    raise HandrailError("this system does not have it.")


async def _probe(sandbox: Sandbox) -> str | None:
    """Runs a command the way that real ones are run. Gives a complaint unless it was held in."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="handrail-probe-") as made:
        base = os.path.realpath(made)
        folder, cache = os.path.join(base, "folder"), os.path.join(base, "cache")
        os.makedirs(os.path.join(folder, ".git"))
        confinement = Confinement([folder], lambda _: False, (), lambda _: False, [cache], cache)
        command = await sandbox.confine(_PROBE, folder, {"HOME": base}, confinement)
        try:
            result = await asyncio.to_thread(
                subprocess.run,
                command.argv,
                cwd=folder,
                env=command.env,
                pass_fds=command.pass_fds,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PROBE_SECONDS,
            )
        finally:
            command.close()
        if result.returncode or not os.path.exists(os.path.join(folder, "allowed")):
            complaint = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            return complaint or "a test command was not confined."
    return None
