"""Whether this function can reach its table."""

from botocore.exceptions import ClientError

from hermit.errors import Unavailable
from hermit.logs import log_failure
from hermit.storage.items import Key
from hermit.storage.table import Table


def reach(table: Table) -> None:
    """Raises whatever a real read would."""
    table.get(Key("HEALTH", "HEALTH"))


def is_reachable(table: Table) -> bool:
    try:
        reach(table)
    except (ClientError, Unavailable) as error:
        log_failure(error)
        return False
    return True
