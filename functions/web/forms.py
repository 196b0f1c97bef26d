"""What a browser sent: a query, a form, or a form with a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from email import policy
from email.parser import BytesParser
from urllib.parse import parse_qsl

from hermit.errors import InvalidRequest
from hermit.gateway import Event, body_of, header

# Lambda takes 6 MB, and a body with a file in it arrives in base64.
MAX_FORM_BYTES = 4_000_000
_MAX_FIELDS = 5000
_DAMAGED = "The upload arrived damaged. Choose the file again."


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


class Fields:
    """A field that was not sent reads as empty."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = (), upload: Upload | None = None) -> None:
        # Browsers send every line break of a text area as CRLF.
        self.pairs = [(name, value.replace("\r\n", "\n")) for name, value in pairs]
        self.upload = upload
        self._last = dict(self.pairs)

    def __getitem__(self, name: str) -> str:
        return self._last.get(name, "")

    def __contains__(self, name: str) -> bool:
        return name in self._last

    def get(self, name: str) -> str | None:
        return self._last.get(name)

    def all(self, name: str) -> list[str]:
        return [value for field, value in self.pairs if field == name]

    def number(self, name: str, label: str) -> int:
        return whole_number(self[name], label)


def whole_number(text: str, label: str) -> int:
    digits = text.strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise InvalidRequest(f"{label} must be a whole number.")
    return int(digits)


def read_query(event: Event) -> Fields:
    return _url_encoded(event.get("rawQueryString") or "")


def read_form(event: Event) -> Fields:
    content_type, body = header(event, "content-type") or "", body_of(event, MAX_FORM_BYTES)
    if content_type.startswith("multipart/form-data"):
        try:
            return _multipart(content_type, body)
        except (LookupError, RecursionError, ValueError):  # How the parser reports some malformed headers.
            raise InvalidRequest(_DAMAGED) from None
    return _url_encoded(body.decode(errors="replace"))


def _url_encoded(text: str) -> Fields:
    try:
        return Fields(parse_qsl(text, keep_blank_values=True, max_num_fields=_MAX_FIELDS))
    except ValueError:
        raise InvalidRequest(f"The form has more than {_MAX_FIELDS:,} fields.") from None


def _multipart(content_type: str, body: bytes) -> Fields:
    head = f"Content-Type: {content_type}\r\n\r\n".encode(errors="replace")
    message = BytesParser(policy=policy.HTTP).parsebytes(head + body)
    if message.defects:
        raise InvalidRequest(_DAMAGED)
    pairs, upload = [], None
    for part in message.iter_parts():
        data = part.get_payload(decode=True)
        if not isinstance(data, bytes):
            raise InvalidRequest("That is a saved message or web page, not a text file.")
        if filename := part.get_filename():
            upload = Upload(filename, data)
        else:
            name = part.get_param("name", "", header="content-disposition")
            pairs.append((str(name), data.decode(errors="replace")))
    return Fields(pairs, upload)
