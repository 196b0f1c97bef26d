"""Burns over the REST API and from the app. The only HTTP function that talks to Solana."""

from hermit.gateway import Event, Reply

from ..common.api import Api
from . import app, routes

api = Api(routes.router)


def handler(event: Event, context: object) -> Reply:
    return app.handle(event) if event["rawPath"].startswith(app.PREFIX) else api.handle(event, context)
