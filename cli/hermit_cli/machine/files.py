"""Files that appear whole or not at all."""

from pathlib import Path

from hermit.files import replacing


def write_whole(path: Path, text: str, *, private: bool = False) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path, private=private) as file:
        file.write(text.encode())
