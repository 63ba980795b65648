"""Run by the watchdog once it has ended a dead engine's commands: tidies up after the sandboxed."""

import sys

from handrail.host.sandbox.arrivals import undo_unfinished
from handrail.policy.power import POWER_NAMES, grants_power

if __name__ == "__main__":
    undo_unfinished(sys.argv[1], grants_power, POWER_NAMES)
