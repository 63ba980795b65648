import asyncio

import pytest
from support.stand_in_connector import StandIn

from handrail.connector.client import BrokerClient
from handrail.connector.home import Home


class Broker:
    """The real process, asked without the cost of a command."""

    def __init__(self, project):
        self.home = Home(str(project.home))
        self._client, self._stand_ins = BrokerClient(self.home, project.env), []

    def ask(self, method, *arguments):
        return asyncio.run(getattr(self._client, method)(*arguments))

    def stand_in(self, value=None, **site):
        self._stand_ins.append(StandIn(value or self.ask("pair", None).value, **site))
        return self._stand_ins[-1]

    def paired(self, **site):
        stand_in = self.stand_in(**site)
        assert stand_in.dial() == {"type": "welcome"}
        return stand_in

    def close(self):
        for stand_in in self._stand_ins:
            stand_in.close()
        self.ask("stop")


@pytest.fixture
def broker(project):
    project.env["HANDRAIL_MODEL"] = "browser:page"
    del project.env["HANDRAIL_BASE_URL"]
    made = Broker(project)
    yield made
    made.close()


@pytest.fixture
def page(broker):
    return broker.paired()
