"""Turns a file's bytes into text. The command line uses it too, so it must be quick to import."""

import json
import re


class UnreadableFile(ValueError):
    """The file holds no text that can be imported. The message says why, and what to do."""


class WrongEncoding(UnreadableFile):
    """It may be text in another encoding. Whoever shows this says how to name that one."""

    def __init__(self, line: int, encoding: str) -> None:
        super().__init__(
            f"Line {line:,} is not valid {encoding}. Unless the file is binary, such as a PDF, save it as "
            "UTF-8 or name its encoding."
        )
        self.line = line


_SAVE_AS_TEXT = "Save its text as a UTF-8 .md or .txt file and import that."
_NOT_TEXT = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f\ufffd]")


def decode_file(data: bytes, encoding: str | None = None) -> str:
    """The text of a file, without its byte order mark. By default it is UTF-8, UTF-16 or UTF-32."""
    is_named, encoding = bool(encoding), encoding or json.detect_encoding(data)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        if 0 in data and not is_named and encoding not in ("utf-16", "utf-32"):
            raise UnreadableFile(f"The file is binary, such as a Word file. {_SAVE_AS_TEXT}") from error
        before = error.object[: error.start].decode(encoding, "replace")
        line = len(re.findall("\r\n?|\n", before)) + 1
        raise WrongEncoding(line, encoding.upper().removesuffix("-SIG")) from error
    except (LookupError, ValueError) as error:
        raise UnreadableFile("No encoding has that name. Try one such as cp1252, koi8-r or big5.") from error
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
