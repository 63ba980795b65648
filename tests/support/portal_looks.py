"""Checks a screen of the portal in both themes, on a desktop and on a phone, and keeps pictures."""

from playwright.sync_api import expect

from support.portal import DESKTOP, PHONE
from support.vscode_looks import AXE

_AUDIT = "async () => (await axe.run({resultTypes: ['violations']})).violations"
_TOO_WIDE = "all => all.filter(b => b.scrollWidth > b.clientWidth + 1).map(b => b.className)"


def faults_of(page, name, folder):
    expect(page.locator(".loading")).to_have_count(0)
    if not page.evaluate("() => 'axe' in window"):
        page.evaluate(f"() => {{ {AXE.read_text()} }}")
    faults = []
    for device, size, theme in (("phone", PHONE, "dark"), ("desktop", DESKTOP, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=theme)
        page.screenshot(path=folder / f"{name}-{device}.png")
        found = [
            f"{violation['id']}: {node['html'][:100]} {node['failureSummary']}"
            for violation in page.evaluate(_AUDIT)
            for node in violation["nodes"]
        ]
        boxes = page.locator("html, main, dialog, .card, .scroller")
        found += [f"too wide: {box}" for box in boxes.evaluate_all(_TOO_WIDE)]
        faults += [f"{name} on a {device}: {fault}" for fault in found]
    return faults
