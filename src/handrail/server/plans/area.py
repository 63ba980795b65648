from contextlib import AbstractAsyncContextManager, nullcontext

from handrail.protocol.errors import UsageError
from handrail.server.area import Area
from handrail.server.options import PREFIX
from handrail.server.plans.routes import prices, router
from handrail.server.services import Services


def _running(services: Services) -> AbstractAsyncContextManager[None]:
    options = services.options
    if options.plans:
        if not (options.stripe_key and options.stripe_webhook_secret and prices(options)):
            raise UsageError(
                f"With plans on, nobody could pay. Set {PREFIX}STRIPE_KEY, "
                f"{PREFIX}STRIPE_WEBHOOK_SECRET, and {PREFIX}STRIPE_MONTHLY_PRICE or "
                f"{PREFIX}STRIPE_YEARLY_PRICE."
            )
        from handrail.server.plans.billing import Billing

        services.keep(Billing(services))
    return nullcontext()


AREA = Area(routers=[router], running=_running)
