"""The rules that come with an action. "Upgrade this library" names neither the lock file nor the commit."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hermit.delivery.standing import LONGEST_HEADING, Cues
from hermit.wording.sentences import is_condition, sentences
from hermit.wording.vocabulary import Vocabulary

_LONGEST_OPENING = 160
# For each further label, as a section's own rules come before those under its lead-ins.
_DEEPER = 0.4


class _Action(NamedTuple):
    when: tuple[str, ...]
    """In the forms of a guard."""
    subject: Vocabulary
    """These count in the heading of a rule, or in one that is firm. Elsewhere they may be the product's."""
    phrases: Vocabulary
    """These count anywhere."""

    def is_named_in(self, text: str) -> bool:
        return self.subject.found_in(text) or self.phrases.found_in(text)


def _action(run: Iterable[str], edit: str, subject: str, phrases: str) -> _Action:
    when = (*(f"run {words}" for words in run), *(f"edit {glob}" for glob in edit.split()))
    return _Action(when, Vocabulary(subject), Vocabulary(phrases))


_ACTIONS = (
    _action(
        ["git commit"],
        "",
        "commit commits committing コミット 提交",
        """before_commit before_committing before_every_commit before_each_commit before_you_commit
        when_committing commit_message commit_messages conventional_commits pre_commit never_commit not_commit
        co_authored コミット前 コミットメッセージ 提交前 提交信息""",
    ),
    _action(
        ["git push"], "", "push pushing プッシュ 推送", "before_pushing before_you_push force_push never_push"
    ),
    _action(
        ["git checkout -b", "git switch -c"],
        "",
        "",
        "branch_name branch_names branch_naming feature_branch feature_branches ブランチ名 分支命名",
    ),
    _action(
        ["gh pr create", "glab mr create"],
        "",
        "pr prs pull_request pull_requests merge_request changelog changeset プルリク",
        "pr_title pr_titles pr_description pr_body pr_template before_opening before_submitting",
    ),
    _action(
        [
            *(f"{tool} add" for tool in ("pnpm", "yarn", "bun", "uv", "poetry", "cargo", "bundle")),
            *(f"{tool} update" for tool in ("npm", "pnpm", "bun", "poetry", "cargo", "bundle", "composer")),
            *("npm install", "pip install", "uv lock", "yarn upgrade", "go get", "composer require"),
        ],
        "package.json pyproject.toml requirements*.txt Cargo.toml go.mod Gemfile pom.xml build.gradle*",
        "dependency dependencies 依存 依赖",
        "lockfile lockfiles lock_file lock_files new_dependency new_dependencies ロックファイル",
    ),
    _action(
        ["git tag", "gh release create", "npm publish", "pnpm publish", "cargo publish", "uv publish"],
        "",
        "releases releasing リリース 发布",
        "release_process before_releasing before_a_release before_publishing",
    ),
    _action([], "**/migrations/** **/migrate/**", "migration migrations マイグレーション", ""),
    _action(
        [],
        "*_test.* *.test.* *.spec.* test_*.py *_spec.rb",
        "",
        "in_tests test_file test_files test_functions test_names writing_tests テストファイル 测试文件",
    ),
)


def actions_of(labels: Sequence[str], rule: str, cues: Cues) -> Iterator[tuple[tuple[str, ...], float]]:
    """The forms of each action that a rule is about, with how surely.

    Its labels and its first sentence say what it is about. The rest may touch on anything.
    """
    heading = "".join(label for label in labels if len(label) <= LONGEST_HEADING)
    opening = re.sub(r"`[^`]*`|\n.*", "", sentences(rule)[0], flags=re.S)[:_LONGEST_OPENING]
    for action in _ACTIONS:
        # How to run the tests is no rule for writing one.
        if action.when[0].startswith("edit") and (cues.runs_check or not cues.directs):
            continue
        # Under "After adding an option:", a rule is for that case alone.
        if any(map(is_condition, labels[1:])) and not action.is_named_in(heading):
            continue
        in_heading = cues.directs and action.subject.found_in(heading)
        in_rule = (cues.is_firm or cues.orders) and action.subject.found_in(opening)
        sureness = 2 if action.phrases.found_in(f"{heading} {opening}") else in_heading + in_rule / 2
        if sureness:
            yield action.when, sureness + cues.weight - _DEEPER * len(labels)
