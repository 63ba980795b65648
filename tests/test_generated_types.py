import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("script", "generated"),
    [
        ("scripts/typescript_types.py", "extension/src/protocol.generated.ts"),
        ("scripts/connector_types.py", "connector/src/wire.generated.ts"),
    ],
)
def test_the_typescript_types_match_the_protocol(pytestconfig, script, generated):
    checkout = pytestconfig.rootpath
    fresh = subprocess.check_output([sys.executable, checkout / script], text=True)
    committed = (checkout / generated).read_text()
    assert committed == fresh, "The protocol has changed. Run scripts/generate-types."
