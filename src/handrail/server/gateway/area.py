from handrail.server.area import Area
from handrail.server.gateway import budgets, generation, models, providers, usage
from handrail.server.gateway.ledger import Ledger

AREA = Area(
    routers=[generation.router, providers.router, models.router, budgets.router, usage.router],
    running=lambda services: services.keep(Ledger(services)).running(),
    body_limits={generation.PATH: generation.LARGEST_REQUEST},
)
