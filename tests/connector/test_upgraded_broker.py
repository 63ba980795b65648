"""The installed package is replaced while the broker runs."""

import pytest
from support.installation import Installation


@pytest.fixture
def installed(project, tmp_path):
    installation = Installation(tmp_path)
    project.env |= installation.env
    return installation


def test_the_broker_needs_none_of_its_files_to_carry_a_turn(project, installed, page):
    installed.remove()  # the engine then comes from the original, which is the same build
    page.play("All **done**:\n\n```\ncode\n```")
    result = project.run()
    assert (result["status"], result["text"]) == ("done", "All **done**:\n\n```\ncode\n```")
