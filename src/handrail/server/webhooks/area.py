from handrail.server.area import Area
from handrail.server.webhooks import execute, mcp_route

AREA = Area([execute.router, mcp_route.router])
