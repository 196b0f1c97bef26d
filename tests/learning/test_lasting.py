import pytest

from hermit_cli.learning.lasting import THRESHOLD, best_remark


@pytest.mark.parametrize(
    "prompt",
    [
        "No, use pnpm, not npm",
        "We always use tabs in this repository",
        "We use pnpm here",
        "I told you to use tabs",
        "Never edit the generated client by hand",
        "That works. From now on, run the linter before you commit",
        "Keep in mind that staging shares its database with QA",
        "Please add to AGENTS.md that errors are wrapped",
        "I prefer short answers",
        "Stop adding comments to every line",
        "以后每次提交前都要运行测试",
        f"{'A line of a log. ' * 200}\nGoing forward, always squash",
    ],
)
def test_a_remark_that_is_meant_to_last_is_noticed(prompt):
    assert best_remark(prompt)[0] >= THRESHOLD


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "yes",
        "commit and push please",
        "Why does this test always fail?",
        "Do you remember which file it was?",
        "I don't know, never mind",
        "Add a button that shows the user's orders",
        "Fix this:\n```\n# Always call close() before you exit\n```",
        "x" * 5_000_000,
    ],
    ids=lambda prompt: prompt[:20],
)
def test_an_ordinary_prompt_is_not(prompt):
    assert best_remark(prompt)[0] < THRESHOLD
