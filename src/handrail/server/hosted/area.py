from handrail.server.area import Area
from handrail.server.hosted import streams

AREA = Area([streams.router])
