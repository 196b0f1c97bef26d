"""Turns a file's bytes into text. The command line uses it too, so it must be quick to import."""

import re


class UnreadableFile(ValueError):
    """The file holds no text that can be imported. The message says why, and what to do."""


_SAVE_AS_TEXT = "Save its text as a UTF-8 .md or .txt file and import that."
# Offered every encoding, the library misreads Windows-1252.
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NARROW = ["utf_16", "cp1252", "cp1251", "cp932"]
_NOT_TEXT = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
# What one code page looks like read as another. In a mostly English file, the library cannot tell.
_GARBLED = (
    r"[A-Za-z][\u0400-\u045f]|[\u0400-\u045f][A-Za-z]|\b[\u0430-\u044f]+[\u0410-\u042f]"
    r"|[\u0402\u0403\u0405\u0455]|[\u0400-\u045f][\xa4\xa6\xac\xb1\xb5\u2116]|\w\xbb\w|"
    r"[^\W\d][\xb3\xb9\xbf][^\W\d]"
    r"|[\xc0-\xff]{4}|\b[\xc0-\xff]{2,3}\b|[\u0192\u201a](?:[^\0-\x7f]|.[\u0192\u201a])"
    r"|[\ue000-\uf8ff]|[\uff61-\uff9f]|(?<![\u3000-\uffef])[\u4e00-\ufaff](?![\u3000-\uffef])"
)


def decode_file(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32, Windows-1252, Windows-1251 or Shift JIS."""
    text = data.decode("utf-8-sig", errors="replace")
    # UTF-8 proves itself, even with a stray byte. Asked, the library takes its arrows for Cyrillic.
    if 3 * text.count("\ufffd") > len(text) - len(text.encode("ascii", errors="ignore")) or "\0" in text:
        from charset_normalizer import from_bytes

        readings = from_bytes(data, cp_isolation=_WIDE if b"\0" in data else _NARROW, threshold=0.5)
        text = next(
            (str(each) for each in readings if each.encoding in _WIDE or not re.search(_GARBLED, str(each))),
            "",
        )
        if not text:
            raise UnreadableFile(
                "The file is binary, such as a PDF document, a Word file or an image, or it is text whose "
                f"encoding cannot be told. {_SAVE_AS_TEXT}"
            )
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
