"""Refusals are written for callers of the API. A person gets them without its field names."""

import re

_NOUNS = {
    "amount": "amount",
    "cursor": "page's address",
    "error": "error",
    "expires": "end date",
    "filename": "file name",
    "format": "format",
    "kind": "kind",
    "next": "link at the end",
    "paths": "paths",
    "prompt": "prompt",
    "share": "share",
    "signature": "signature",
    "text": "text",
    "to": "the form",
}
# At the start of a sentence, where "The" and the noun would not do.
_SUBJECTS = {"paths": "The list of paths", "signature": "That"}
_FIELD = re.compile(rf"(^|(?<=\. ))?`({'|'.join(_NOUNS)})`")
_ASIDE = re.compile(r" \(`\w+`\)")


def in_plain_words(message: str) -> str:
    """What is still between backticks afterwards is something to type."""

    def reworded(found: re.Match[str]) -> str:
        name, opens_sentence = found[2], found[1] is not None
        return _SUBJECTS.get(name, f"The {_NOUNS[name]}") if opens_sentence else _NOUNS[name]

    return _FIELD.sub(reworded, _ASIDE.sub("", message))
