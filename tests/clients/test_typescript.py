import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.hosts import clean_environment, node_folder, npm_install
from tests.support.memories import texts

SDKS = ["@modelcontextprotocol/sdk@1.32.3", "@modelcontextprotocol/client@2.6.0"]


@pytest.mark.parametrize(("generation", "version"), [("1", "2025-11-25"), ("2", "2026-07-28")])
def test_the_official_typescript_client_does_the_whole_job(served, tmp_path, generation, version):
    # Node looks for packages beside the script.
    script = shutil.copy(Path(__file__).with_name("session.mjs"), npm_install("typescript", SDKS).parents[1])
    rules = Path(__file__).with_name("shop-rules.md")
    user = served.start().first_user()

    command = [node_folder() / "node", script, generation, f"{served.url}/mcp", rules]
    environment = clean_environment(tmp_path / "home") | {"HERMIT_KEY": user.key}
    session = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)

    assert (session.returncode, session.stdout.strip()) == (0, version), session.stderr
    before = texts(user)
    assert len(before) > 20 and before[-1] == "Zeppelins leave daily"
    served.restart()
    assert texts(user) == before
