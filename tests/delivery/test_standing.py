import pytest

from hermit.delivery.candidate import Candidate
from hermit.delivery.standing import promise
from hermit.memories.memory import Memory
from hermit.wording.paths import named_paths
from hermit.wording.sentences import split_labels


def is_rule(text):
    return Candidate(Memory("0", text, "fact", "a", "a", 0, 0)).is_rule


@pytest.mark.parametrize(
    "text",
    [
        "Never commit .env files",
        "Don’t edit the generated client",
        "Use pnpm, not npm",
        "Every endpoint must check the tenant",
        "Run the tests with make test",
        "Tests run with pytest",
        "Lint with `./scripts/lint.sh` before pushing",
        "Niemals direkt auf main pushen",
        "Никогда не коммитьте ключи",
        "禁止直接推送到主分支",
    ],
)
def test_a_saved_ban_must_or_command_is_a_standing_rule(text):
    assert is_rule(text) and promise(text)


@pytest.mark.parametrize(
    "text",
    [
        "The staging database is in Frankfurt",
        "src/cart.ts holds the totals",
        "The Bun test job is usually the slowest of the three that run at night",
        "We chose Redis because it was already there",
    ],
)
def test_a_saved_observation_is_not(text):
    assert not is_rule(text)


@pytest.mark.parametrize(
    ("text", "labels", "rest"),
    [
        ("Style: Names: Use nouns", ("Style: ", "Names: "), "Use nouns"),
        ("Build:\nmake\nmake install", ("Build:\n",), "make\nmake install"),
        ("Set `retries: 3` at https://example.test", (), "Set `retries: 3` at https://example.test"),
        ("Git: Never: Force-push", ("Git: ",), "Never: Force-push"),
        ("What not to do: Do not guess", ("What not to do: ",), "Do not guess"),
        ("Avoid: Tests that do not assert", (), "Avoid: Tests that do not assert"),
    ],
)
def test_labels_are_told_from_the_rule(text, labels, rest):
    assert split_labels(text) == (labels, rest)


@pytest.mark.parametrize(
    "text",
    [
        "Errors: The CLI has a pattern for output, to avoid duplication",
        "Why you MUST clean first: Dev mode serves another file",
        "Never import CSS in a component: Keeps the build simple",
        'Questions to ask: "Should this be encrypted?"',
    ],
)
def test_an_explanation_in_a_rules_file_is_no_rule(text):
    assert not Candidate(Memory("0", text, "fact", "a", "a", 0, 0, source="AGENTS.md")).is_rule


def test_paths_are_told_from_other_words():
    text = (
        "See `src/api`, docs/, ./app/[id]/page.tsx and 配置在conf\\app.yml里. Not and/or, e.g. v1.2, "
        "Node.js, https://example.test/a/b.html, /etc/hosts or client.get(x)."
    )
    assert named_paths(text) == ["src/api", "docs", "app/[id]/page.tsx", "conf/app.yml"]
