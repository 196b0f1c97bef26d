"""Every refusal that a caller can meet. The message says what to change and never quotes a secret.

People read the same sentence in the app, so one that a form can meet puts the API's name in `field=`.
"""


class HermitError(Exception):
    status = 500
    code = "internal_error"
    retry_after: int | None = None

    def __init__(self, message: str, *, code: str | None = None, **details: str) -> None:
        super().__init__(message)
        self.message = message
        self.details = details
        if code:
            self.code = code

    def as_json(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "message": self.message, **self.details}}


class InvalidRequest(HermitError):
    status, code = 400, "invalid_request"


class Unauthorized(HermitError):
    status, code = 401, "unauthorized"


class OutOfCredit(HermitError):
    status, code = 402, "out_of_credit"


class Forbidden(HermitError):
    status, code = 403, "forbidden"


class ReadOnly(Forbidden):
    """Apart from other refusals because an app can sign in again and ask for write access."""


class NotFound(HermitError):
    """Also raised for what the caller may not see, so that the two cannot be told apart."""

    status, code = 404, "not_found"


class Conflict(HermitError):
    status, code = 409, "conflict"


class TooLarge(HermitError):
    status, code = 413, "too_large"


class RateLimited(HermitError):
    status, code = 429, "rate_limited"

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(HermitError):
    """A service that Hermit depends on failed, or stayed busy. Trying again is safe."""

    status, code = 503, "unavailable"
    retry_after = 1
