from handrail.server.area import Area
from handrail.server.credentials import routes

AREA = Area([routes.router])
