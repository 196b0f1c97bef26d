"""Turns an uploaded file into text. Standard library only: the command-line client uses it too."""

import codecs
import re


class UnreadableFile(ValueError):
    """The file holds no text that can be imported. The message says why, and what to do."""


_SAVE_AS_TEXT = "Save its text as a UTF-8 .md or .txt file and import that."
_SIGNATURES = {
    b"%PDF-": "a PDF document",
    b"PK\x03\x04": "a ZIP archive or an Office document such as .docx",
    b"\xd0\xcf\x11\xe0": "an Office document such as .doc",
    b"{\\rtf": "a Rich Text (RTF) document",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"\x1f\x8b": "a gzip archive",
    b"\x7fELF": "a program",
    b"SQLite format 3\x00": "an SQLite database",
}
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")


def decode_file(data: bytes) -> str:
    """The text of a file saved as UTF-8, UTF-16, UTF-32 or Windows-1252, without its byte order mark."""
    _refuse_known_format(data)
    encoding = _wide_encoding(data)
    if encoding is None:
        text = _decode_narrow(data.removeprefix(codecs.BOM_UTF8))
    else:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            raise UnreadableFile(
                f"The file looks like {encoding.upper()} text, but is binary or damaged at byte "
                f"{error.start}. {_SAVE_AS_TEXT}"
            ) from error
    require_text(text)
    return text


def require_text(text: str) -> None:
    """Refuses a binary file that reached us already decoded, as the API's `text` does."""
    _refuse_known_format(text[:20].encode(errors="replace"))
    if "\x00" in text:
        raise UnreadableFile(
            f"The file contains NUL bytes, so it is binary, or UTF-16 that was read as UTF-8. {_SAVE_AS_TEXT}"
        )
    if len(_NOT_TEXT.findall(text)) > max(3, len(text) // 5):
        raise UnreadableFile(
            "The file is full of unreadable characters, so it is binary, or was read in the wrong "
            f"encoding. {_SAVE_AS_TEXT}"
        )


def _refuse_known_format(data: bytes) -> None:
    for signature, name in _SIGNATURES.items():
        if data.startswith(signature):
            raise UnreadableFile(f"The file looks like {name}: a binary format, not text. {_SAVE_AS_TEXT}")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in its spaces and line ends: NULs on one side of each pair.
    even, odd = data[::2].count(0), data[1::2].count(0)
    if len(data) % 2 or max(even, odd) <= max(4 * min(even, odd), len(data) // 40, 1):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _decode_narrow(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        damaged = data.decode(errors="replace")
    # One stray byte in a UTF-8 file must not garble every other accent.
    if len(_UTF8_SEQUENCE.findall(data)) > damaged.count("\ufffd"):
        return damaged
    return data.decode("cp1252", errors="replace")
