from handrail.server.area import Area
from handrail.server.device import approval, grant

AREA = Area([grant.router, approval.router])
