from handrail.server.area import Area
from handrail.server.oidc import configuring, signing_in

AREA = Area([signing_in.router, configuring.router])
