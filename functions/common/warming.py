"""The scheduled call that keeps one instance of a function alive, with its model loaded."""

from hermit import runtime
from hermit.gateway import Event, Reply
from hermit.logs import logger
from hermit.search.model import ModelUnavailable
from hermit.storage.health import is_reachable


def is_warming(event: Event) -> bool:
    return event.get("source") == "aws.events"


def warm_up() -> Reply:
    """It never fails, as Lambda would only run it again. Reading the table opens the connection to it."""
    instance, has_model = runtime.current(), True
    try:
        instance.embedder.embed(["hermit"])
    except ModelUnavailable:
        logger.warning("model unavailable; warmed without it")
        has_model = False
    return {"model": has_model, "table": is_reachable(instance.table)}
