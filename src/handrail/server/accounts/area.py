from handrail.server.accounts import keys, profile
from handrail.server.area import Area

AREA = Area([profile.router, keys.router])
