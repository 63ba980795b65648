"""Uses a workflow's canvas in the portal, by the names of its nodes."""

import re

from playwright.sync_api import expect


class Canvas:
    def __init__(self, portal):
        self.portal, self.page = portal, portal.page
        self.nodes = self.page.locator(".react-flow__node")
        self.edges = self.page.locator(".react-flow__edge")
        self.settings = portal.section("Settings")
        self.drawer = self.page.locator(".drawer")
        self.output = self.drawer.get_by_role("group", name="Output")
        self.status = self.drawer.get_by_role("status")
        self.problems = self.page.locator(".problems li")
        self.unsaved = self.page.get_by_text("Unsaved changes", exact=True)

    @property
    def workflow_id(self):
        return self.page.get_by_role("group", name="workflow id").locator("code").inner_text()

    def use_template(self, name):
        self.portal.follow("Workflows")
        self.portal.press(f"Use {name}")
        self.portal.answer("Create workflow")
        self.portal.shows(name)

    def node(self, name):
        return self.nodes.filter(has=self.page.locator("strong").get_by_text(name, exact=True))

    def field(self, label):
        return self.settings.get_by_label(label, exact=True)

    def configure(self, name, fields):
        self.node(name).click()
        self.portal.fill(fields, self.settings)

    def add(self, kind, fields=None):
        self.portal.press("Add node")
        self.page.locator(".palette").get_by_text(kind, exact=True).click()
        self.portal.fill(fields or {}, self.settings)

    def show_all(self):
        self.portal.press("Show all")
        for node in self.nodes.all():
            expect(node).to_be_in_viewport(ratio=0.99)

    def connect(self, source, target, branch=None):
        """Drops the line on the middle of the node."""
        way = f".source[data-handleid={branch}]" if branch else ".source"
        self.node(source).locator(way).drag_to(self.node(target), steps=4)

    def select_edge(self, source, target):
        """By their ids. To Playwright, a level line has no height and so cannot be seen."""
        self.page.get_by_role("img", name=f"Edge from {source} to {target}").click(force=True)

    def save(self, version):
        self.portal.press("Save")
        expect(self.portal.toast).to_contain_text(f"Saved as version {version}.")
        expect(self.unsaved).to_have_count(0)
        self.portal.press("Dismiss")

    def run(self, message):
        if not self.drawer.is_visible():
            self.portal.press("Test run")
        self.portal.submit("Run", {"Message": message}, self.drawer)

    def shows(self, name, state):
        """As a screen reader is told."""
        expect(self.node(name)).to_have_accessible_name(re.compile(f", {state}"))

    def choose_file(self, button, path):
        with self.page.expect_file_chooser() as chooser:
            self.portal.press(button)
        chooser.value.set_files(path)

    def exported(self):
        with self.page.expect_download() as download:
            self.portal.press("Export as a file")
        return download.value.path().read_text("utf-8")
