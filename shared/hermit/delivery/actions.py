"""The rules that come with an action. "Upgrade this library" names neither the lock file nor the commit."""

import re
from collections.abc import Iterator, Sequence

from hermit.delivery.standing import LONGEST_HEADING, Cues
from hermit.wording.sentences import is_condition, sentences
from hermit.wording.vocabulary import Vocabulary

_LONGEST_OPENING = 160

# For each action: what the agent does, in the forms of a guard; the words for it, which count in the heading
# of a rule or in one that is firm, since elsewhere they may be the product's; and phrases that always count.
_LISTED = """
run git commit | commit commits committing コミット 提交
| before_commit before_committing before_every_commit before_each_commit before_you_commit when_committing
commit_message commit_messages conventional_commits pre_commit never_commit not_commit co_authored コミット前
コミットメッセージ 提交前 提交信息

run git push | push pushing プッシュ 推送 | before_pushing before_you_push force_push never_push

run git checkout -b, run git switch -c |
| branch_name branch_names branch_naming feature_branch feature_branches ブランチ名 分支命名

run gh pr create, run glab mr create
| pr prs pull_request pull_requests merge_request changelog changeset プルリク
| pr_title pr_titles pr_description pr_body pr_template before_opening before_submitting

run npm install, run pip install, run pnpm add, run yarn add, run bun add, run uv add, run poetry add,
run cargo add, run bundle add, run go get, run composer require, run npm update, run pnpm update,
run cargo update, run poetry update, run bundle update, run yarn upgrade, run uv lock, edit package.json,
edit pyproject.toml, edit requirements*.txt, edit Cargo.toml, edit go.mod, edit Gemfile, edit pom.xml,
edit build.gradle* | dependency dependencies 依存 依赖
| lockfile lockfiles lock_file lock_files new_dependency new_dependencies ロックファイル

run git tag, run gh release create, run npm publish, run pnpm publish, run cargo publish, run uv publish
| releases releasing リリース 发布 | release_process before_releasing before_a_release before_publishing

edit **/migrations/**, edit **/migrate/** | migration migrations マイグレーション |

edit *_test.*, edit *.test.*, edit *.spec.*, edit test_*.py, edit *_spec.rb |
| in_tests test_file test_files test_functions test_names writing_tests テストファイル 测试文件
"""
_ACTIONS = [
    (tuple(map(str.strip, when.split(","))), Vocabulary(words), Vocabulary(phrases))
    for when, words, phrases in (action.split("|") for action in _LISTED.split("\n\n"))
]


def actions_of(labels: Sequence[str], rule: str, cues: Cues) -> Iterator[tuple[tuple[str, ...], float]]:
    """The forms of each action that a rule is about, with how surely.

    Its labels and its first sentence say what it is about. The rest may touch on anything.
    """
    heading = "".join(label for label in labels if len(label) <= LONGEST_HEADING)
    opening = re.sub(r"`[^`]*`|\n.*", "", sentences(rule)[0], flags=re.S)[:_LONGEST_OPENING]
    for when, words, phrases in _ACTIONS:
        # How to run the tests is no rule for writing one.
        if when[0].startswith("edit") and (cues.runs_check or not cues.directs):
            continue
        # Under "After adding an option:", a rule is for that case alone.
        if any(map(is_condition, labels[1:])) and not (words.found_in(heading) or phrases.found_in(heading)):
            continue
        in_heading = cues.directs and words.found_in(heading)
        in_rule = (cues.is_firm or cues.orders) and words.found_in(opening)
        sureness = 2 if phrases.found_in(f"{heading} {opening}") else in_heading + in_rule / 2
        if sureness:
            yield when, sureness + cues.weight
