"""Schemathesis against a scratch server's OpenAPI description: `python -m benchmarks.fuzz_api [OPTIONS]`.

It needs the `bench` extra. Options go to `schemathesis run`.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.memories import save
from tests.support.served import Served
from tests.support.solana import Solana

# Much that the schema allows is rightly refused (a name that looks like a secret, an unknown cursor),
# and "true" is taken for true, so the checks on which data is accepted are left out.
CHECKS = (
    "not_a_server_error,ignored_auth,"
    "status_code_conformance,content_type_conformance,response_schema_conformance"
)

CONFIG = """
[parameters]
slug = "shop"
"path.team" = "acme"
"path.id" = "{memory}"
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Solana() as node:
        server = Served(Path(scratch))
        try:
            server.start(HERMIT_FREE_CREDITS="100000", **node.environment)
            user = server.user("fuzz", "admin")
            user.api.post("/teams", json={"name": "acme"})
            Path(scratch, "known.toml").write_text(CONFIG.format(memory=save(user, "Use pnpm")["id"]))
            run = ["run", f"{server.url}/api/v1/openapi.json", "-H", f"Authorization: Bearer {user.key}"]
            run += ["--checks", CHECKS, "--seed", "1", "--max-examples", "50", *sys.argv[1:]]
            program = [sys.executable, "-m", "schemathesis.cli"]
            # First on things that exist, keeping them; then on anything, keeping only the account.
            passes = [
                [
                    *program,
                    "--config-file",
                    "known.toml",
                    *run,
                    "--exclude-method",
                    "DELETE",
                    "--exclude-path-regex",
                    "move|rename",
                ],
                [*program, *run, "--exclude-name", "DELETE /me", "--exclude-name", "DELETE /keys/{id}"],
            ]
            failed = [subprocess.run(command, cwd=scratch).returncode for command in passes]
        finally:
            server.close()
    raise SystemExit(max(failed))


if __name__ == "__main__":
    main()
