"""Organizations share the processes that evaluate templates."""

import asyncio

from handrail.server.workflows.sandbox import languages
from handrail.server.workflows.sandbox.pool import Sandbox

ENDLESS = "{% if (1..9999999999) contains 'a' %}{% endif %}"


def test_one_organizations_queue_holds_up_no_other():
    async def unanswered_by_then():
        sandbox = Sandbox()
        queue = [asyncio.create_task(sandbox.ask("a", "render", ENDLESS, {})) for _ in range(20)]
        await asyncio.sleep(0)
        try:
            assert await sandbox.ask("b", "render", "{{ 1 | plus: 1 }}", {}) == "2"
            return sum(not job.done() for job in queue)
        finally:
            for job in queue:
                job.cancel()
            await asyncio.gather(*queue, return_exceptions=True)
            await sandbox.close()

    assert asyncio.run(unanswered_by_then()) > 10


def test_large_templates_do_not_pile_up_in_a_process():
    for number in range(20):
        assert languages.render(f"{number}{' ' * 50_000}", {}).strip() == str(number)
    assert len(languages._PARSED) <= 5
