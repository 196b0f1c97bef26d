"""Commands are only ever text here. None is run."""

import pytest

from hermit.guards.matching import holds_command, times_written

FORCE = "run git push --force*"


@pytest.mark.parametrize(
    "command",
    [
        "git push --force",
        "git push origin main --force-with-lease=main",
        "git push -f",
        "rtk git push -f",
        "pwsh -NoProfile -Command 'cd C:\\app\\; git push -f'",
        "git push -uf origin topic",
        "git push origin +topic",
        "/usr/bin/git -C ../app -c a=b push --force",
        "g\\it 'push' \"--force\"",
        "git push \\\n  --force",
        "make && git push --force | tee log",
        "make\r\ngit push --force\r\n",
        "(cd app; git push --force) &",
        "{ git push --force; } 2>&1",
        "2>/dev/null git push --force",
        "if true; then git push --force; fi",
        "for r in a b; do git push $r --force; done",
        "while ! git push --force; do sleep 1; done",
        "case $x in a) git push --force;; esac",
        "[[ -n $a && -n $b ]] && git push --force",
        "ship() { git push --force; }; ship",
        "A=1 B='x y' sudo -u me env -i C=2 timeout -k 1 5 nice -n 3 git push --force",
        "echo a | xargs -I {} git push {} --force",
        "find . -name .git -execdir git push --force \\;",
        "bash -lc 'cd app && git push --force'",
        "sh -c \"bash -c 'git push --force'\"",
        "eval git push --force",
        "bash <<EOF\ngit push --force\nEOF",
        "echo $(git push --force)",
        'echo "said: $(git push --force)"',
        'echo "`git push --force`"',
        "echo ${x:-$(git push --force)}",
        "x=$(git push --force)",
        "diff <(git push --force) b",
        "cat <<EOF\n$(git push --force)\nEOF",
        "cat <<-EOF\n\tit's\n\tEOF\ngit push --force",
        "cat <<A <<'B'\nx\nA\ny\nB\ngit push --force",
        "git commit -m \"$(cat <<'EOF'\nIt's done :)\nEOF\n)\" && git push --force",
        "echo $((1 << 2))\ngit push --force",
        "echo a#b; git push --force # it's fine",
    ],
)
def test_a_command_counts_wherever_a_shell_would_run_it(command):
    assert holds_command(FORCE, command)


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "git push; rm --force a",
        "git fetch --force && git push",
        "echo git push --force",
        "echo 'a; git push --force'",
        "echo '$(git push --force)'",
        'echo "\\$(git push --force)"',
        "echo $'it\\'s; git push --force'",
        "echo a \\; git push --force",
        'git commit -m "push --force"',
        "git push # --force",
        "ls # ; git push --force",
        "cat <<EOF\ngit push --force\nEOF",
        "cat <<EOF\n EOF\nEOFS\ngit push --force\nEOF",
        "cat <<'EOF'\n$(git push --force)\nEOF",
        "cat <<< 'git push --force'",
        "python3 - <<EOF\ngit push --force\nEOF",
        "words=(git push --force)",
        "for word in git push --force; do echo $word; done",
        "bash -c 'echo $0' 'git push --force'",
        "command -v git push --force",
        "ssh host git push --force",
        "git push --force --dry-run",
        'echo "never closed; git push --force',
    ],
)
def test_data_and_other_commands_pass(command):
    assert not holds_command(FORCE, command)


@pytest.mark.parametrize(
    ("guard", "held", "passed"),
    [
        ("run git push", "git --no-pager push", "git log --grep push"),
        ("run git push", "git -C push push", "git stash push"),
        ("run git push main", "git push origin HEAD:refs/heads/main", "git push origin main:topic"),
        ("run git push --force", "git push -f", "git push --force-with-lease"),
        ("run git commit --no-verify", "git commit -nm wip", "git commit -m --no-verify"),
        ("run git commit -m wip*", "git commit -am 'wip: a'", "git commit -m 'not wip'"),
        ("run git add .", "git add ./", "git add ./a.py"),
        ("run rm -rf", "rm -v -f -R a", "rm -r a"),
        ("run rm -r build", "rm -fr dist ./build/", "rm -r builds"),
        ("run find -delete", "find . -delete", "find . -depth -ls -type f"),
        ("run npm install", "npm i left-pad", "npm help install"),
        ("run npm run deploy", "npm --prefix web run deploy", "npm run build deploy"),
        ("run pnpm run deploy", "pnpm --filter web deploy", "pnpm deploy:dry"),
        ("run npm run", "npm run build", "npm ci"),
        ("run pip install", "python3 -m pip install a", "uv pip install a"),
        ("run pip", ".venv/bin/pip3.12 list", "pipx list"),
        ("run python2", "python2.7 a.py", "python3 a.py"),
        ("run prisma migrate reset", "npx -y prisma@6 migrate reset", "npx prisma migrate dev"),
        ("run prisma migrate reset", "pnpm -F db prisma migrate reset", "pnpm add prisma migrate reset"),
        ("run sudo", "sudo ls", "echo sudo"),
        ("run npx jest", "npx jest a", "jest a"),
        ("run script/test", "bash ./script/test", "test -f a"),
        ("run script/test", "cd script && ./test", "cat script/test"),
        ("run kubectl delete prod", "kubectl --context=prod delete pod a", "kubectl delete pod production"),
        ("run psql '*DROP TABLE*'", "psql -c 'DROP TABLE a'", "psql -c 'SELECT 1'"),
        ("run docker* prune", "docker system prune", "podman system prune"),
        ("run pytest without uv run", "python -m pytest", "uv run --with a python -m pytest"),
        ("run pytest without uv run", "uv run ruff; pytest", "uv run bash -c 'cd a; pytest'"),
        ("run vitest without CI=*", "vitest", "CI=1 npx vitest"),
        ("run git commit without -s", "git commit -m a", "git commit -sm a"),
        ("run git commit before make test", "git commit; make test", "make lint test && git commit"),
        ("run git commit before make test", "echo make test; git commit", "git status"),
    ],
)
def test_a_guard_means_what_its_author_would(guard, held, passed):
    assert holds_command(guard, held)
    assert not holds_command(guard, passed)


@pytest.mark.parametrize(
    ("text", "content", "times"),
    [
        ("console.log(", "console.log(a); window.console.log(b)", 2),
        ("print(", "pprint(a)", 0),
        (": any", "a: any, b: anyone", 1),
        ("AKIA", "AKIAEXAMPLE", 1),
        ("fmt.Print*(", "fmt.Println(a)\nfmt.Print\n(", 1),
        ("import *", "from a import b\nfrom c import *", 1),
    ],
)
def test_written_text_is_counted(text, content, times):
    assert times_written(text, content) == times
