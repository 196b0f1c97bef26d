"""Private keys in PEM, OpenSSH, PGP and PuTTY form, whole, cut short or squeezed onto one line."""

import re
from collections.abc import Iterator

from hermit.redaction.spans import Span

_KIND = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?"
_BEGIN = re.compile(rf"BEGIN {_KIND} ?[-–—]{{0,5}}")
# What sits between a key's lines once it is quoted, escaped, commented out or concatenated.
_GAP = r"(?:[\s\"'`>,#*]|\\{1,2}[nr]|\\|<br ?/?>|\+(?=\s)){0,200}+"
_HEADER = (
    r"Proc-Type: ?4,ENCRYPTED|DEK-Info: ?[\w-]{1,30},\w{1,64}|(?:Version|Comment|Charset): [^\n\\]{0,100}"
)
_LINE = re.compile(rf"{_GAP}(?:{_HEADER}|(?P<data>(?:[A-Za-z0-9+/=]|\\/)++)(?:\.{{3}}|…)?|\.{{3}}|…)")
_END = re.compile(rf"{_GAP}[-–—]{{1,5}} ?END {_KIND} ?[-–—]{{0,5}}")
_FULL_LINE = 16
_MAX_HEADERS = 8

# How each encoding starts when the BEGIN line is missing.
_BARE = re.compile(
    r"b3BlbnNzaC1rZXktdjE"  # OpenSSH
    r"|MII[A-Za-z0-9+/]{3}IBA(?:AK[BC]|DANBgkqhkiG9w0)"  # RSA, as PKCS #1 or #8
    r"|MC4CAQAwBQYDK2V|MHcCAQEEI|MHQCAQEEI|MIGHAgEAMBMG"  # Ed25519 and elliptic curves
)
_PUTTY = re.compile(r"Private-Lines: ?[0-9]{1,3}\s{1,4}")
# A whole PEM file encoded once more, as Kubernetes and CI variables hold it.
_ENCODED = re.compile(r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{40,}={0,2}")
_ENCODED_PRIVATE = re.compile("UFJJVkFURS|BSSVZBVEU|QUklWQVRF")


def find_private_keys(text: str) -> Iterator[Span]:
    for opening, end in _keys_after(_BEGIN, text):
        before = text[max(0, opening.start() - 6) : opening.start()]
        dashes = before[len(before.removesuffix(" ").rstrip("-–—")) :].lstrip()
        yield opening.start() - len(dashes), end
    yield from ((opening.start(), end) for opening, end in _keys_after(_BARE, text))
    yield from ((opening.end(), end) for opening, end in _keys_after(_PUTTY, text))
    yield from (found.span() for found in _ENCODED.finditer(text) if _ENCODED_PRIVATE.search(found[0][:60]))


def _keys_after(openings: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each opening with the end of its key. One inside a key already found is not read again."""
    done = 0
    for opening in openings.finditer(text):
        if opening.end() >= done and (end := _end_of_key(text, opening.end())):
            done = end
            yield opening, end


def _end_of_key(text: str, position: int) -> int | None:
    """Where the key that starts here ends; None when a BEGIN line is only being talked about."""
    end = None
    short_lines = headers = 0
    has_data = False
    # A key's last line and a PGP checksum are short. A third short word in a row is prose.
    while short_lines < 3 and headers < _MAX_HEADERS and (line := _LINE.match(text, position)):
        position = line.end()
        data = line["data"] or ""
        has_data = has_data or len(data) >= 6
        if len(data) >= _FULL_LINE:
            end, short_lines = position, 0
        elif data:
            if end and not short_lines and _is_last_line(text, line):
                end = position
            short_lines += 1
        else:
            headers += 1
    closing = _END.match(text, position)
    return closing.end() if closing and has_data else end


def _is_last_line(text: str, line: re.Match[str]) -> bool:
    alone = line[0].count("\n") == 1 and text[line.end() : line.end() + 1] in ("", "\r", "\n")
    return alone or line["data"].endswith("=")
