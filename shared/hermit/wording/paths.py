"""The repository paths that a text names."""

import re

_MAX_PATHS = 12
_CHARACTER = r"[A-Za-z0-9_.@+~$/\\-]"
# A URL is matched only to be passed over. Brackets are part of a path in `app/[id]/page.tsx`.
_WORD = re.compile(rf"://\S+|({_CHARACTER}(?:{_CHARACTER}|(?<=/)[\[(]+[\w.-]+[\])]+)*)")
_FILE = re.compile(r"[^/]*[^/.]{2}\.[a-z][a-z0-9]{0,6}|\.[a-z][\w.-]+|[A-Z][a-z]+file")
_NO_PATH = re.compile(
    r"[\w.-]+\.(?:com|org|net|io|dev)(?:/.*)?|(?:Node|Next|Nuxt|Vue|Express|Three|React)\.js"
)


def named_paths(text: str) -> list[str]:
    """Files by their extension, folders by a closing slash, and whatever has a slash and is set as code."""
    paths: dict[str, None] = {}
    text = " ".join([chunk for chunk in text.split() if "/" in chunk or "\\" in chunk or "." in chunk[:-1]])
    for found in _WORD.finditer(text):
        word = (found[1] or "").rstrip(".").replace("\\", "/").removeprefix("./")
        if word.startswith(("~", "$", "..", "-", "@", "/")):
            continue
        if "/" not in word and ("." not in word or text.startswith("(", found.end())):
            continue
        is_code = text[found.start() - 1 : found.start()] == "`"
        is_file = _FILE.fullmatch(word.rpartition("/")[2])
        is_folder = word.endswith("/") or ("/" in word and is_code) or word.count("/") > 2
        if (is_file or is_folder) and word.strip("/") and not _NO_PATH.fullmatch(word):
            paths[word.strip("/")] = None
            if len(paths) == _MAX_PATHS:
                break
    return list(paths)
