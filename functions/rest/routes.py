"""Every route of this function."""

from . import account, api_keys, context, me, memories, oversight, projects, teams, transfer

AREAS = (memories, projects, context, transfer, oversight, me, api_keys, account, teams)
ROUTERS = [area.router for area in AREAS]
