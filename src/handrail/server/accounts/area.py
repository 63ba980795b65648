from handrail.server.accounts import (
    first_owner,
    invitations,
    joining,
    keys,
    letters,
    members,
    organizations,
    passwords,
    profile,
    sessions,
    sign_up,
    upkeep,
)
from handrail.server.area import Area

_PERSONAL = (first_owner, sign_up, sessions, passwords, letters, profile, keys, joining)

AREA = Area(
    [module.router for module in (*_PERSONAL, organizations, members, invitations)], upkeep.running
)
