from handrail.protocol.link import path_of
from handrail.server.area import Area
from handrail.server.link import routes, switch

_WITH_IMAGES = 32 * 2**20

AREA = Area(
    [switch.router, routes.router],
    body_limits={path_of("{org}", step): _WITH_IMAGES for step in ("message", "result")},
)
