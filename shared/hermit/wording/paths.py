"""Which words of a text are paths."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MAX_PATHS = 12
_MAX_LENGTH = 300
_CHARACTER = r"[\w.@+~$/\\-]"
# A URL is matched only to be passed over. Brackets are part of a path in `app/[id]/page.tsx`.
_WORD = (
    r"\b\w+://\S+|`(?P<spaced>[^`\s]+(?: [^`\s]+){1,4})`"
    rf"|(?P<word>{_CHARACTER}(?:{_CHARACTER}|(?<=/)[\[(]+[\w.-]+[\])]+)*)"
)
# Chinese and Japanese put no space around a path, and Korean none after it.
_AMID_CJK = r"(?:\A|(?<=[\u3040-\ud7af]))[A-Za-z0-9_.][!-~]*[A-Za-z0-9/](?=[\u3040-\ud7af]|\Z)"
_EXTENSIONS = (
    "md|mdx|mdc|txt|rst|json|jsonc|ya?ml|toml|ini|cfg|conf|lock|xml|html|s?css|[cm]?[jt]sx?|vue|svelte|py|"
    "pyi|rs|go|mod|rb|php|java|kts?|swift|cs|cpp|c|h|sh|sql|proto|tf|gradle|prisma|exs?|dart|lua|csv|svg|png"
)
# Alone, a name needs a known extension, as `process.env` is no file. In a folder, any will do.
_FILE = rf"(?:.*\w\.(?:{_EXTENSIONS})|.*/.*\w\w\.[a-z]\w{{0,6}}|(?:.*/)?(?:\.[a-z][\w.-]+|[A-Z][a-z]+file))"
_IN_A_USUAL_FOLDER = (
    r"(?:\.{1,2}|~|\.[\w-]+|src|lib|apps?|docs?|tests?|packages|scripts|crates|cmd|pkg|internal|config|public|"
    r"components|bin|dist|infra|services|migrations|/(?:etc|usr|var|opt|home|tmp|srv))/."
)
_NO_PATH = (
    rf"(?i)[@$-].*|\.(?:{_EXTENSIONS})|www\..*|[\w.-]+\.(?:com|org|net|io|dev)(?:/.*)?|\W*"
    r"|(?:(?:node|next|nuxt|vue|react|express|three|d3|chart|nest|alpine|solid)\.js/?)+"
)
_PLACEHOLDER = (
    r"(?i)(?<![a-z])(?:foo|bar|baz|example|your|my|some|specific|name|file|path/to|x{3,}|y{4}|n{3})(?![a-z])"
    r"|/(?:test_)?module\.|\.\."
)


class Mention(NamedTuple):
    written: str
    start: int
    is_code: bool = False

    @property
    def path(self) -> str:
        return self.written.replace("\\", "/").removeprefix("./").rstrip("/")

    @property
    def is_relative(self) -> bool:
        """It could be one file or folder of a repository."""
        return not self.written.startswith(("/", "\\", "~", "$", ".."))


def mentions_in(text: str, offset: int = 0) -> Iterator[Mention]:
    """All that might be a path. `is_path` judges by spelling; a caller that has the files can do better."""
    for found in re.finditer(_WORD, text):
        if spaced := found["spaced"]:
            # Either a path with spaces or a command with paths in it.
            yield Mention(spaced, offset + found.start("spaced"))
            yield from mentions_in(spaced, offset + found.start("spaced"))
        elif (word := (found["word"] or "").rstrip(".")) and len(word) <= _MAX_LENGTH:
            is_code = text[max(found.start() - 1, 0) : found.end() + 1] == f"`{word}`"
            is_call = "/" not in word and text.startswith("(", found.end())
            if not is_call and (is_code or "." in word or "/" in word or "\\" in word):
                yield Mention(word, offset + found.start(), is_code)
                for part in () if word.isascii() else re.finditer(_AMID_CJK, word):
                    if part[0] != word and ("." in part[0] or "/" in part[0]):
                        yield Mention(part[0], offset + found.start() + part.start())


def is_path(word: str, *, is_code: bool = False) -> bool:
    """A file by its extension, a folder by its name or closing slash, or code with a slash in it."""
    word = word.replace("\\", "/")
    if " " in word or len(word) > _MAX_LENGTH or re.fullmatch(_NO_PATH, word):
        return False
    is_folder = word.endswith("/") or (is_code and "/" in word)
    return bool(re.fullmatch(_FILE, word) or re.match(_IN_A_USUAL_FOLDER, word)) or (
        is_folder and not word.startswith("/")
    )


def named_paths(text: str) -> list[str]:
    """The first few paths that it names within a repository."""
    mentions = (mention for mention in mentions_in(text) if mention.is_relative)
    paths = (mention.path for mention in mentions if is_path(mention.written, is_code=mention.is_code))
    # The run of Chinese or Japanese around a path is no part of it, unless that is set as code.
    return [path for path in dict.fromkeys(paths) if max(path) < "\u3040" or f"`{path}" in text][:_MAX_PATHS]


def is_placeholder(path: str) -> bool:
    """`src/foo.ts` and `path/to/file` stand for any file."""
    return re.search(_PLACEHOLDER, path) is not None
