"""The background server: seconds from `hermit setup` to a first memory, and its resident memory. Linux only.

python -m benchmarks.service [PROJECTS]
"""

import json
import random
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.serving import seconds
from hermit.search.model import default_folder, fetch_model
from hermit_client import Hermit
from tests.support.setting_up import Person, end_service, free_port, kill_service, service_of

_SETTLING_SECONDS = 8
_SEARCHES, _AT_ONCE, _FILES, _FILE_LINES = 50, 8, 8, 250


def main(count: int) -> None:
    fetch_model(default_folder())
    words, chance = re.findall(r"[a-z]{4,}", Path("docs/architecture.md").read_text()), random.Random(0)

    def sentence(length: int) -> str:
        return " ".join(chance.choices(words, k=length)).capitalize()

    with tempfile.TemporaryDirectory() as folder:
        person = Person(Path(folder))
        person.environment["HERMIT_RATE_LIMIT"] = "1000000"

        def session(name: str) -> None:
            assert "Tuesdays" in person.session(name)

        def resident(when: str) -> None:
            time.sleep(_SETTLING_SECONDS)
            status = Path(f"/proc/{service_of(person.home).process().pid}/status").read_text()
            print(f"{int(re.search(r'VmRSS:.(.*) kB', status)[1]) * 1024 / 1e6:5.0f} MB idle {when}")

        try:
            print(
                f"{seconds(lambda: person.run('setup', '--yes', '--port', free_port())):5.1f} s  hermit setup"
            )
            resident("after it")
            print(f"{seconds(lambda: session('first')):5.1f} s  a session's start")
            kill_service(person.home)
            print(
                f"{seconds(lambda: session('second')):5.1f} s  a session's start that has to start the server"
            )
            login = json.loads((person.home / ".config/hermit/login.json").read_text())
            for project in range(1, count + 1):
                for number in range(_FILES):
                    lines = "".join(f"- {sentence(14)}\n" for _ in range(_FILE_LINES))
                    (person.repo / f"notes{number}.md").write_text(lines)
                person.run("import", "-p", f"p{project}", *(f"notes{number}.md" for number in range(_FILES)))
                with Hermit(**login) as hermit, ThreadPoolExecutor(_AT_ONCE) as pool:
                    queries = [sentence(chance.randint(3, 80)) for _ in range(_SEARCHES)]
                    list(pool.map(partial(hermit.recall, project=f"p{project}"), queries))
                resident(f"after importing and searching {project} x {_FILES * _FILE_LINES:,} memories")
        finally:
            end_service(person.home)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
