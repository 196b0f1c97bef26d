import pytest

from hermit.delivery.features import Card
from hermit.memories.memory import Memory
from hermit.wording.paths import named_paths
from hermit.wording.standing import gist, promise, split_labels, weigh


def is_rule(text):
    return Card(Memory("0", text, "fact", "a", "a", 0, 0)).is_rule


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


def test_what_an_example_tells_weighs_less_than_a_rule():
    told = "A new currency required changes to the rounding table"
    assert weigh(f"Money: Example: {told}").weight < 0.5 < weigh(f"Money: {told}").weight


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


def test_a_long_rule_loses_its_explanation_and_keeps_its_exception():
    story = "We learned this in spring, when two services drifted apart for weeks. " * 2
    rule, exception = "Keep the schemas in one package.", "Test fixtures are an exception."

    assert gist(f"{rule} {story}{exception}") == f"{rule} … {exception}"
    interrupted = "If you find yourself copying a schema into a service — as happens now and then — stop."
    assert gist(f"{interrupted} {story}") == f"{interrupted} …"
    assert gist(f"{rule} It helps.") == f"{rule} It helps."


def test_paths_are_told_from_other_words():
    text = (
        "See `src/api`, docs/, ./app/[id]/page.tsx and 配置在conf\\app.yml里. Not and/or, e.g. v1.2, "
        "Node.js, https://example.test/a/b.html, /etc/hosts or client.get(x)."
    )
    assert named_paths(text) == ["src/api", "docs", "app/[id]/page.tsx", "conf/app.yml"]
