"""Parameters that several routes take."""

from typing import Annotated
from urllib.parse import unquote

from aws_lambda_powertools.event_handler.openapi.params import Path, Query
from pydantic import AfterValidator, BeforeValidator

# The front door encoded the name into one segment, so this undoes its encoding and not the client's.
ProjectInPath = Annotated[
    str,
    Path(description="The project's name: `api`, `acme%2Fapi` or `@me`.", examples=["my-app"]),
    AfterValidator(unquote),
]
Team = Annotated[str | None, Query(description="The team whose project it is.")]

# Sent as a number or as text, and then read digit by digit, so that no float rounds it.
Amount = Annotated[
    str,
    BeforeValidator(
        lambda value: str(value) if type(value) in (int, float) else value, json_schema_input_type=float | str
    ),
]
