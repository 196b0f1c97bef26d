import pytest

from hermit.wording.directives import heads_bans, is_ban, is_must, is_order
from hermit.wording.paths import is_path, named_paths
from hermit.wording.sentences import points_back, split_labels
from hermit.wording.vocabulary import words_of


@pytest.mark.parametrize(
    ("judge", "does", "does_not"),
    [
        (
            is_ban,
            ["Don’t guess", "You must not guess", "Use uv, not pip", "anyは使わない"],
            ["It is not slow"],
        ),
        (
            is_must,
            ["Always pin", "テストを書くこと", "必须先讨论"],
            ["The mustard is old", "ログを書き込みます"],
        ),
        (is_order, ["Keep it small", "pnpm を使う", "使用单引号"], ["Keep", "Keepers: two", "It keeps"]),
        (heads_bans, ["Anti-patterns", "WHAT_NOT_TO_DO", "禁止事項"], ["Notes", "Nevertheless"]),
        (
            points_back,
            ["Otherwise, ask", "Keeps it fast", "ただし"],
            ["This project uses uv", "Order"],
        ),
        (
            is_path,
            ["src/cart", "docs/", ".env", "a/cart.unusual"],
            ["and/or", "process.env", "Node.js", ".go"],
        ),
    ],
)
def test_wording_is_judged_alike_for_every_caller(judge, does, does_not):
    assert list(filter(judge, does + does_not)) == does


def test_a_call_and_a_list_of_alternatives_are_no_paths():
    assert named_paths("Never `.unwrap()` or call res.json() while running/stopped/starting/warm") == []


def test_a_latin_word_amid_japanese_is_a_word():
    assert words_of("PRの前にlintを") == ["pr", "の前に", "lint", "を"]


def test_a_rule_is_no_label_of_its_own_exception():
    assert split_labels("Tests: Run in parallel. Exception: the slow")[0] == ("Tests: ",)
