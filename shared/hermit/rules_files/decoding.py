"""Turns a file's bytes into text. The command line uses it too, so it must be quick to import."""

import re


class UnreadableFile(ValueError):
    """The file holds no text that can be imported. The message says why, and what to do."""


_SAVE_AS_TEXT = "Save its text as a UTF-8 .md or .txt file and import that."
# Offered every encoding, the library misreads Windows-1252.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 gb18030 cp949"
_NOT_TEXT = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f\ufffd]")


def decode_file(data: bytes) -> str:
    """The text of a file, without its byte order mark."""
    from chardet import detect

    # Rules files are mostly plain English, which would outvote the few lines that show a code page.
    lines = data.splitlines(keepends=True)
    telling = b"".join(lines if 0 in data else lines[:1] + [line for line in lines[1:] if not line.isascii()])
    try:
        text = data.decode(detect(telling, include_encodings=_ENCODINGS.split())["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise UnreadableFile(
            "The file is binary, such as a PDF document, a Word file or an image, or it is text whose "
            f"encoding cannot be told. {_SAVE_AS_TEXT}"
        ) from error
    require_text(text)
    return text


def require_text(text: str) -> None:
    """Refuses a binary file that reached us already decoded, as the API's `text` does."""
    if "\x00" in text:
        raise UnreadableFile(
            f"The file contains NUL bytes, so it is binary, or UTF-16 that was read as UTF-8. {_SAVE_AS_TEXT}"
        )
    if len(_NOT_TEXT.findall(text)) > max(3, len(text) // 5):
        raise UnreadableFile(
            "The file is full of unreadable characters, so it is binary, or was read in the wrong "
            f"encoding. {_SAVE_AS_TEXT}"
        )
