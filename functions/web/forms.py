"""What a browser sent: a query, a form, or a form with a file."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl

from python_multipart.multipart import File, FormParser, parse_options_header

from hermit.errors import InvalidRequest, TooLarge
from hermit.gateway import Event, body_of, header

# Lambda takes 6 MB, and a body with a file in it arrives in base64.
MAX_FORM_BYTES = 4_000_000
# A refused or unconfirmed form is shown again, escaped, and that must fit in a reply. The largest
# that can succeed carries a rules file in base64.
_MAX_TYPED_BYTES = 500_000
_MAX_FIELDS = 5000
_TOO_MANY = f"The form has more than {_MAX_FIELDS:,} fields."

# The parser logs the bytes that it rejects.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL + 1)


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
        form = _multipart(content_type, body)
    else:
        form = _url_encoded(body.decode(errors="replace"))
    if (size := sum(len(part.encode()) for pair in form.pairs for part in pair)) > _MAX_TYPED_BYTES:
        raise TooLarge(
            f"The form holds {size // 1024:,} KB of text, which is more than any field takes. "
            "Nothing was changed. Go back and shorten it."
        )
    return form


def _url_encoded(text: str) -> Fields:
    try:
        return Fields(parse_qsl(text, keep_blank_values=True, max_num_fields=_MAX_FIELDS))
    except ValueError:
        raise InvalidRequest(_TOO_MANY) from None


def _multipart(content_type: str, body: bytes) -> Fields:
    pairs: list[tuple[str, str]] = []
    uploads: list[Upload] = []
    ended: list[bool] = []

    def add(name: bytes | None, value: bytes | None) -> None:
        if len(pairs) >= _MAX_FIELDS:
            raise InvalidRequest(_TOO_MANY)
        pairs.append((_text(name), _text(value)))

    def add_file(file: File) -> None:
        file.file_object.seek(0)
        if len(uploads) >= _MAX_FIELDS:
            raise InvalidRequest(_TOO_MANY)
        uploads.append(Upload(_text(file.file_name), file.file_object.read()))

    try:
        parser = FormParser(
            "multipart/form-data",
            lambda field: add(field.field_name, field.value),
            add_file,
            lambda: ended.append(True),
            parse_options_header(content_type)[1].get(b"boundary"),
            config={"MAX_MEMORY_FILE_SIZE": MAX_FORM_BYTES},
        )
        parser.write(body)
        parser.finalize()
    except ValueError:
        ended.clear()
    if not ended:
        raise InvalidRequest("The upload arrived damaged. Choose the file again.")
    # A browser sends a file input that was left empty as a file with no name.
    return Fields(pairs, next((upload for upload in uploads if upload.name), None))


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")
