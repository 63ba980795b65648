"""Puts the VS Code extension and the team server's portal into the wheel."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundlesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="handrail-wheel-")
        if version == "editable":  # each is built from the checkout when it is needed
            return
        sys.path.insert(0, str(Path(self.root, "src")))
        from handrail.host.bundles import EXTENSION, PORTAL, copy_sources
        from handrail.protocol.errors import HandrailError

        scratch = Path(self._scratch.name)
        copy_sources(Path(self.root), scratch)
        for bundle in (EXTENSION, PORTAL):
            try:
                carried, name = bundle.build(scratch), bundle.name
            except HandrailError as error:
                # The CLI works without them. Installers hide warnings, so keep the cause.
                self.app.display_warning(f"The wheel will lack the {bundle.title}. {error}")
                carried, name = scratch / bundle.cause_name, bundle.cause_name
                carried.write_text(str(error), encoding="utf-8")
            build_data["force_include"][str(carried)] = f"handrail/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
