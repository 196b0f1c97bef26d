"""The file of an import, as each step's form sends it.

Nothing is stored between the steps. The file rides along in base64, which a browser sends back byte for
byte, so its items are numbered the same when it is read again.
"""

import base64
from dataclasses import dataclass

from hermit.errors import InvalidRequest
from hermit.rules_files.decoding import UnreadableFile, WrongEncoding, decode_file

from .forms import Fields


@dataclass(frozen=True)
class PickedFile:
    data: bytes
    name: str | None
    """Its path in the repository, as far as that is known. None for pasted text."""
    is_placed: bool
    """Whether the person has said which folder it is in. A browser sends only its name."""
    commands: bool
    sync: bool
    encoding: str | None

    @classmethod
    def sent_in(cls, form: Fields) -> "PickedFile":
        if form.upload:
            data, name = form.upload.data, form.upload.name
        elif "filename" in form:
            data, name = _carried(form["file"]), form["filename"]
        else:
            data, name = form["text"].encode(), ""
        is_placed = bool(form["folder"].strip()) or "placed" in form
        if name and is_placed:
            name = _in_folder(form["folder"], name.rpartition("/")[2])
        # Pasted text has no name by which to know it again, so it is only ever added.
        sync = bool(name) and "add_only" not in form
        return cls(data, name or None, is_placed, "no_commands" not in form, sync, form["encoding"] or None)

    @property
    def folder(self) -> str:
        return (self.name or "").rpartition("/")[0]

    @property
    def bare_name(self) -> str:
        return (self.name or "").rpartition("/")[2]

    def text(self) -> str:
        try:
            text = decode_file(self.data, self.encoding)
        except UnreadableFile as error:
            code = "wrong_encoding" if isinstance(error, WrongEncoding) else None
            raise InvalidRequest(str(error), code=code) from None
        if not text.strip():
            raise InvalidRequest("That file is empty." if self.name else "Choose a file, or paste some text.")
        return text

    def fields(self, *, as_sent: bool) -> dict[str, str]:
        """What the next step's form carries, apart from its folder and its encoding.

        Unless the encoding is still in question it goes on as UTF-8, since UTF-32 would not fit a form.
        """
        data = self.data if as_sent or self.encoding else self.text().encode()
        flags = {"no_commands": not self.commands, "add_only": self.name and not self.sync}
        carried = {"file": base64.urlsafe_b64encode(data).decode(), "filename": self.name or ""}
        return carried | {flag: "yes" for flag, is_set in flags.items() if is_set}


def _carried(encoded: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(encoded)
    except ValueError:
        raise InvalidRequest("The preview arrived damaged. Choose the file again.") from None


def _in_folder(folder: str, name: str) -> str:
    parts = [part for part in folder.strip().replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts:
        raise InvalidRequest("Name the folder from the top of the repository, such as web or packages/api.")
    return "/".join(parts if parts[-1:] == [name] else [*parts, name])
