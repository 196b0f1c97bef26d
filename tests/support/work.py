"""One small piece of work, and the three memories that should reach any host's model as it goes."""

import json
import subprocess
import sys

from tests.support.agents import remember

PROMPT = "Add a refund endpoint that stores the amount of money"
RULE = "Refund amounts of money are stored as integer cents"
FILE = "billing/ledger.py"
SCOPED_RULE = "Ledger rows are append-only"
COMMAND = "sh migrate.sh"
FIX = "When migrate.sh says the schema lock is held, run unlock.sh first"
RULES_FILES = {
    "AGENTS.md": "Sign the kettle log before a release",
    "CLAUDE.md": "Water the fern after a merge",
    "GEMINI.md": "Ring the brass bell for a hotfix",
}


def lay_out(repo):
    (repo / "billing").mkdir()
    (repo / FILE).write_text("ROWS = []\n")
    (repo / "migrate.sh").write_text("echo 'Error: the schema lock is held' >&2\nexit 3\n")


def teach(user, project):
    """Later notes push the rule and the fix out of the start's context, so each needs its own event."""
    remember(user, project, RULE)
    remember(user, project, FIX, kind="lesson")
    remember(user, project, SCOPED_RULE, paths=["billing/**"])
    for number in range(12):
        remember(
            user, project, f"Wall {number} must stay blue. " + "Always repaint it in May. " * 18, pinned=True
        )
    for number in range(50):
        remember(user, project, f"Never repaint door {number}", kind=("fact", "lesson")[number % 2])


def import_rules_files(user, project):
    """Pinned, so that the start's context has each unless the host is known to have read its file."""
    for name, rule in RULES_FILES.items():
        imported = user.api.post(f"/projects/{project}/import", json={"text": f"- {rule}", "filename": name})
        [memory_id] = imported.raise_for_status().json()["ids"]
        user.api.patch(f"/memories/{memory_id}", json={"pinned": True}).raise_for_status()


def write_rules_files(repo, *names):
    for name in names or RULES_FILES:
        (repo / name).write_text(f"- {RULES_FILES[name]}\n")


def assert_each_files_rule_came_once(request):
    """From the host or from Hermit, never from both or neither."""
    assert [request.count(rule) for rule in RULES_FILES.values()] == [1, 1, 1]


def assert_each_came_with_its_event(heard):
    """`heard` is the model's three requests: for the prompt, after the file, and after the failure."""
    counts = [[request.count(text) for text in (RULE, SCOPED_RULE, FIX)] for request in heard]
    assert counts == [[1, 0, 0], [1, 1, 0], [1, 1, 1]], counts


def assert_history_has_the_conversation(repo, environment, host, answer):
    """From the transcript that the host has just written under the environment's HOME."""

    def found(words):
        command = [sys.executable, "-m", "hermit_cli", "history", words, "--json"]
        return json.loads(subprocess.check_output(command, cwd=repo, env=environment))["results"]

    for words, role in (("refund endpoint", "user"), (answer, "assistant")):
        assert [(turn["host"], turn["role"]) for turn in found(words)] == [(host, role)]
    assert not any(found(words) for words in ("repaint", "cents", "append"))
