"""The parameters that every project route takes."""

from typing import Annotated
from urllib.parse import unquote

from aws_lambda_powertools.event_handler.openapi.params import Path, Query
from pydantic import AfterValidator

# The front door encoded the name into one segment, so this undoes its encoding and not the client's.
Slug = Annotated[
    str,
    Path(description="The project's name: `api`, `acme%2Fapi` or `@me`.", examples=["my-app"]),
    AfterValidator(unquote),
]
Team = Annotated[str | None, Query(description="The team whose project it is.")]
