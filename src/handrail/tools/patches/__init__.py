"""Unified diffs as git and models write them. Nothing here touches the disk."""

from handrail.tools.patches.applying import Patched, apply_patch
from handrail.tools.patches.parsing import parse_patch
from handrail.tools.patches.shapes import Patch, PatchError

__all__ = ["Patch", "PatchError", "Patched", "apply_patch", "parse_patch"]
