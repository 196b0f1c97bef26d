"""Hermit from your own code. docs/python.md is the guide."""

from hermit.errors import (
    Conflict,
    Forbidden,
    HermitError,
    InvalidRequest,
    NotFound,
    OutOfCredit,
    RateLimited,
    TooLarge,
    Unauthorized,
    Unavailable,
)
from hermit_client.clients import AsyncHermit, Hermit
from hermit_client.results import Author, Context, Imported, Memory, Project, Saved

__all__ = [
    "AsyncHermit",
    "Author",
    "Conflict",
    "Context",
    "Forbidden",
    "Hermit",
    "HermitError",
    "Imported",
    "InvalidRequest",
    "Memory",
    "NotFound",
    "OutOfCredit",
    "Project",
    "RateLimited",
    "Saved",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
]
