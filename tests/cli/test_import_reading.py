"""What `hermit import` makes of the files that hosts and tools really write."""

import pytest

from hermit.globs import applies
from tests.cli.test_import import write
from tests.support.memories import exported, texts

ACTIVITY = "<claude-mem-context>\n# Recent Activity\n\n{}\n</claude-mem-context>\n"
READINGS = {
    "a comment in indented code": (
        "## Imports\n\n    # Don't\n    from app import *\n\n- Sort imports with isort\n## Git\n- Sign tags",
        ["Imports: Sort imports with isort", "Git: Sign tags"],
    ),
    "comments before and amid indented code": (
        "## Names\nKeep names short.\n\n    # Bad\n    x = 1\n    # Good\n    total = 1\nSpell them out.",
        ["Names: Keep names short.", "Names: Spell them out."],
    ),
    "a file that is all indented": ("\n    # Git\n    Sign tags.", ["Git: Sign tags."]),
    "rules in a Markdown fence": (
        "# Git\n\n```markdown\n- Never commit to main\n```",
        ["Git: Never commit to main"],
    ),
    "a rule in a text fence": (
        "# Git\n\n```text\nNever commit to main.\n```",
        ["Git: Never commit to main."],
    ),
    "a rule in an untagged fence": ("```\nNever commit to main.\n```", ["Never commit to main."]),
    "a fence's headings end with it": (
        "## Git\n```md\n# Never\n- Do a force push\n```\n- Sign tags",
        ["Git: Never: Do a force push", "Git: Sign tags"],
    ),
    "code, output and examples in fences": (
        "```\nuse std::io;\n```\n\n```text\nError: you must log in.\n```\nExample:\n```md\n- Add a test\n```",
        [],
    ),
    "a short rule over code": (
        "- Named exports only\n  ```ts\n  export const a = 1\n  ```",
        ["Named exports only"],
    ),
    "a rule that points at its example": (
        "Always validate input, for example:\n```ts\nparse(a)\n```\n\nFor example:\n```ts\nb\n```",
        ["Always validate input"],
    ),
    "an empty record of activity": (ACTIVITY.format("*No recent activity*") + "- Use pnpm", ["Use pnpm"]),
    "a table of past work": (
        "## Git\n" + ACTIVITY.format("| ID | Title |\n|---|---|\n| #1 | Fixed login |") + "- Sign tags",
        ["Git: Sign tags"],
    ),
    "a link checked out as text": ("AGENTS.md", []),
    "a pointer": ("# CLAUDE.md\n\nSee [AGENTS.md](AGENTS.md).", []),
    "rules that name a file": (
        "Keep [AGENTS.md](AGENTS.md) short.\n\nNever edit:\nGEMINI.md",
        ["Keep AGENTS.md short.", "Never edit: GEMINI.md"],
    ),
    "dates of the file": (
        "Last updated: 2026-03-01\n\n_updated_at: 2026-07-06_\n\n**Last Modified:** March 1, 2026\n\n"
        "Updated: 2026 prices are in euros",
        ["Updated: 2026 prices are in euros"],
    ),
    "verdicts of tests": (
        "- PASS: test_login\n- Answer with `PASS: reason` or `FAIL: reason`\n- DB_PASS: marzipan",
        ["PASS: test_login", "Answer with `PASS: reason` or `FAIL: reason`", "DB_PASS: [redacted]"],
    ),
    "a Japanese title that ends in a verbal noun": (
        "1. **コード配置**\n   - 共通処理は lib に配置",
        ["コード配置: 共通処理は lib に配置"],
    ),
}


def scopes(demo):
    return {memory["text"]: memory["paths"] for memory in exported(demo, "acme/api")}


@pytest.mark.parametrize("case", READINGS)
def test_a_file_gives_its_rules_and_nothing_else(cli, demo, repo, case):
    source, expected = READINGS[case]
    write(repo, {"CLAUDE.md": source, ".cursorrules": "- Be brief"})
    cli.ok("import")
    assert texts(demo, "acme/api") == [*expected, "Be brief"]


def test_a_link_checked_out_as_text_is_followed(cli, demo, repo):
    write(repo, {"CLAUDE.md": "docs/rules.md", "docs/rules.md": "- Use pnpm"})
    cli.ok("import")
    assert texts(demo, "acme/api") == ["Use pnpm"]


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        (".cursor/rules/release.mdc", "---\ndescription:\nglobs:\nalwaysApply: false\n---\n"),
        (".windsurf/rules/audit.md", "---\ntrigger: manual\n---\n"),
        (".kiro/steering/audit.md", "---\ninclusion: manual\n---\n"),
        (".clinerules/workflows/release.md", "1. "),
    ],
)
def test_a_manual_rule_is_skipped_with_the_reason(cli, demo, repo, name, opening):
    write(repo, {name: opening + "Always publish to npm", "AGENTS.md": "- Use pnpm"})
    assert "only when a person names it): Always publish to npm" in cli.ok("import")
    assert texts(demo, "acme/api") == ["Use pnpm"]


def test_a_rule_that_is_made_manual_is_retired(cli, repo):
    for mode in ("true", "false"):
        write(repo, {".cursor/rules/a.mdc": f"---\nalwaysApply: {mode}\n---\nAlways publish to npm"})
        done = cli.json("import")
    assert done["retired"] == 1


def test_a_rule_that_its_host_picks_by_description_comes_on_demand(cli, demo, repo):
    write(repo, {".cursor/rules/a.mdc": "---\ndescription: Releases\nalwaysApply: false\n---\nSign tags"})
    cli.ok("import")
    assert [memory["onDemand"] for memory in exported(demo, "acme/api")] == [True]
    assert "Sign tags" not in cli.ok("context")


def test_nested_rules_and_other_hosts_files_are_found_and_scoped(cli, demo, repo):
    files = {
        "web/.cursor/rules/ui.mdc": "---\nalwaysApply: true\n---\nUse grids",
        "web/.cursor/rules/ts.mdc": "---\nglobs: “*.ts”, web/lib/**, !gen/**\n---\nBe strict",
        ".kiro/steering/tech.md": "Use Go",
        "AGENTS.override.md": "Ask first",
        "api/AGENTS.override.md": "Return JSON",
        "vendor/a/.cursor/rules/a.mdc": "Use npm",
    }
    write(repo, files)
    assert [each["file"] for each in cli.json("import")["leftOut"]] == ["vendor/a/.cursor/rules/a.mdc"]
    assert scopes(demo) == {
        "Use grids": ["web/**"],
        "Be strict": ["web/**/*.ts", "web/lib/**", "!web/gen/**"],
        "Use Go": [],
        "Ask first": [],
        "Return JSON": ["api/**"],
    }


NOT_TESTS = '---\npaths: ["src/**/*.ts", "!**/*.test.ts"]\n---\n'
ALL_BUT_TESTS = '---\nglobs: "!**/*.test.ts"\nalwaysApply: false\n---\n'


def test_negated_and_literal_scopes_are_delivered_and_survive_exports(cli, demo, repo, tmp_path):
    files = {
        ".claude/rules/ts.md": NOT_TESTS + "Log errors",
        ".cursor/rules/a.mdc": ALL_BUT_TESTS + "Be strict",
    }
    write(repo, files | {"app/[id]/AGENTS.md": "Await params", "!a[1]/AGENTS.md": "Keep it"})
    cli.ok("import")
    for path, expected in {
        "src/a.ts": {"Log errors", "Be strict"},
        "src/a.test.ts": set(),
        "app/[id]/a.test.ts": {"Await params"},
        "app/i/a.test.ts": set(),
        "!a[1]/a.test.ts": {"Keep it"},
    }.items():
        given = cli.ok(f"context --paths '{path}'")
        assert {text for text in scopes(demo) if text in given} == expected, path
    for form in ("json", "md"):
        (tmp_path / form).write_text(cli.ok(f"export --format {form}"))
        cli.ok(f"import {tmp_path / form} --project {form}")
        assert {each["text"]: each["paths"] for each in exported(demo, form)} == scopes(demo)


@pytest.mark.parametrize(
    ("other", "inside", "outside"),
    [
        ("---\nglobs: web/**\n---\n", ["src/a.ts", "web/a.test.ts"], ["api/a.ts"]),
        (ALL_BUT_TESTS, ["src/a.ts", "api/a.py"], ["src/a.test.ts"]),
        ("", ["src/a.test.ts"], []),
    ],
)
def test_one_files_exclusion_takes_no_path_from_another(cli, demo, repo, other, inside, outside):
    write(
        repo, {".claude/rules/ts.md": NOT_TESTS + "Log errors", ".cursor/rules/a.mdc": other + "Log errors"}
    )
    cli.ok("import")
    scope = scopes(demo)["Log errors"] or ["**"]
    assert [path for path in inside + outside if applies(scope, path)] == inside
    write(repo, {".cursor/rules/a.mdc": other + "Be brief"})
    cli.ok("import")
    assert scopes(demo)["Log errors"] == ["src/**/*.ts", "!**/*.test.ts"]
