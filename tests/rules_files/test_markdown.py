"""Read alone, each memory still says what the file's author meant."""

import pytest

from hermit.rules_files.reading import read_rules


def texts(source):
    return [rule.text for rule in read_rules(source).rules]


CONTEXT = {
    "a ban stays with its items": (
        "## Git\n**Never:**\n- Force-push\n- Commit logs\n\nAlways:\n- Sign tags",
        ["Git: Never: Force-push", "Git: Never: Commit logs", "Git: Always: Sign tags"],
    ),
    "a heading of general words takes its subject from above": (
        "## Newsletters\n### Content rules\n- Leave out refactoring\n### Other notes\n- Send on Monday",
        ["Newsletters: Content rules: Leave out refactoring", "Newsletters: Other notes: Send on Monday"],
    ),
    "a ban ends with its list": (
        "Never:\n- Force-push\n\nRun the tests.",
        ["Never: Force-push", "Run the tests."],
    ),
    "a ban reaches lines without bullets": (
        "Never:\nForce-push\nCommit logs",
        ["Never: Force-push", "Never: Commit logs"],
    ),
    "a ban reaches a flat list": (
        "- Never:\n- Force-push\n- Always:\n  - Sign tags",
        ["Never: Force-push", "Always: Sign tags"],
    ),
    "a ban reaches through bold titles": (
        "Never do any of the following things:\n\n**Git**\n- Force-push\n\n**Data**\n- Drop tables",
        [
            "Never do any of the following things: Git: Force-push",
            "Never do any of the following things: Data: Drop tables",
        ],
    ),
    "a ban reaches through subheadings": (
        "## Avoid\n### CSS\n- Inline styles",
        ["Avoid: CSS: Inline styles"],
    ),
    "a ban needs no colon": (
        "Do not commit these files.\n- dump.sql",
        ["Do not commit these files.", "Do not commit these files: dump.sql"],
    ),
    "a ban outlasts a code block": (
        "Never:\n- Call eval\n```js\neval(x)\n```\n- Use var",
        ["Never: Call eval", "Never: Use var"],
    ),
    "a flat list under a long ban ends at the next sentence": (
        "- Do not use these libraries:\n- moment\n- Use pnpm",
        ["Do not use these libraries: moment", "Use pnpm"],
    ),
    "a note labels one paragraph": ("> **Note**\n> It is slow.\n\nUse uv.", ["Note: It is slow.", "Use uv."]),
    "a cross is a ban": ("## ❌ Patterns\n- Singletons", ["❌ Patterns: Singletons"]),
    "a bold sentence is a rule": ("**Keep it small.**\n\n- Use pnpm", ["Keep it small.", "Use pnpm"]),
    "a bare title is context": ("Code Style\n- Two spaces", ["Code Style: Two spaces"]),
    "a parent that is a rule is a memory too": (
        "- Avoid in jobs:\n  - Sleeping\n- Keep SQL in `db/`\n  - Reports are exempt",
        ["Avoid in jobs: Sleeping", "Keep SQL in `db/`", "Keep SQL in `db/`: Reports are exempt"],
    ),
    "bullets belong to the numbered label above": (
        "1. **Tests:**\n- Run them\n2. Ship",
        ["Tests: Run them", "Ship"],
    ),
    "a reason keeps its rule": (
        "Use real databases.\n\n**Why:** mocks hid a bug.",
        ["Use real databases. Why: mocks hid a bug."],
    ),
    "a reason and its use, nested or as lead-ins": (
        "- Pin versions\n  - **Why**: builds drift\n\n## Git\nSign tags.\n\n**How to apply:**\n- Pass -s\n"
        "- Push",
        ["Pin versions. Why: builds drift", "Git: Sign tags. How to apply: Pass -s. Push"],
    ),
    "a problem keeps its solution": (
        "**Problem**: CI hangs\n**Solution**: Close the pool\n\n**Problem**: Slow\n\n**Fix**: Cache",
        ["Problem: CI hangs. Solution: Close the pool", "Problem: Slow. Fix: Cache"],
    ),
    "a problem and a solution under headings": (
        "# Notes\n## Locks\n### Problem\nJobs stall.\n### Solution\nRetry.",
        ["Locks: Problem: Jobs stall. Solution: Retry."],
    ),
    "a fix is not always a solution": (
        "- Lint: `ruff`\n- Fix: `ruff --fix`",
        ["Lint: `ruff`", "Fix: `ruff --fix`"],
    ),
    "a sentence that points back": (
        "- Spell out acronyms\n- This applies to tests too\n- This project uses Go\n"
        "- It is important to rest",
        ["Spell out acronyms. This applies to tests too", "This project uses Go", "It is important to rest"],
    ),
    "a sentence that points at code": ("Every handler has the same shape:\n```py\nf(x)\n```", []),
    "an unticked box stays": (
        "- [x] Logs rotate\n- [ ] **Backups** are tested\n- [ ] Search\n  - By date",
        ["Logs rotate", "[ ] Backups are tested", "[ ] Search: By date"],
    ),
    "unfinished work says so at any depth": (
        "# Progress\n## Left to build\n### Billing\n#### Invoices\n- PDF export\n## Works\n### Login\n- SSO",
        ["Left to build: Invoices: PDF export", "Login: SSO"],
    ),
    "a ranking keeps its order": (
        "Lookup order:\n1. Flags\n1. Files",
        ["Lookup order: Flags (position 1)", "Lookup order: Files (position 2)"],
    ),
    "a repeated heading takes its parent": (
        "## Web\n### Tests\n- Vitest\n## API\n### Tests\n- Pytest",
        ["Web: Tests: Vitest", "API: Tests: Pytest"],
    ),
    "headings lose decoration and file names": (
        "# CLAUDE.md\nUse pnpm.\n## 🚀 2. **Deploys:**\n- From main only\n### Never deploy at night",
        ["Use pnpm.", "Deploys: From main only", "Deploys: Never deploy at night"],
    ),
    "a tag's condition is context until it closes": (
        '<important if="editing invoices">\nUse cents.\n</important>\nName it <branch> or List<User>.',
        ["editing invoices: Use cents.", "Name it <branch> or List<User>."],
    ),
    "HTML sections are read": (
        "<details>\n<summary>Never</summary>\n<ul>\n<li>Force-push</li>\n</ul>\n</details>\n\nUse pnpm.",
        ["Never: Force-push", "Use pnpm."],
    ),
}
SPLITTING = {
    "wrapped item": (
        "- Tag only after the\n  Staging deploy\n  — not before.",
        ["Tag only after the Staging deploy — not before."],
    ),
    "wrapped paragraph": (
        "Tag a release after staging\nhas been green.",
        ["Tag a release after staging has been green."],
    ),
    "one rule per line": (
        "Use tabs in Go.\nNever edit mocks\nAsk before upgrading.",
        ["Use tabs in Go.", "Never edit mocks", "Ask before upgrading."],
    ),
    "jotted rules": ("Use pnpm\nkeep it small\nno globals", ["Use pnpm", "keep it small", "no globals"]),
    "an import above a rule": ("@AGENTS.md\nUse pnpm.", ["Use pnpm."]),
    "lost line breaks": (
        "1. Log in UTC.2. Pin Python 3.12.3. Retry once.",
        ["Log in UTC.", "Pin Python 3.12.", "Retry once."],
    ),
    "a version is no list number": ("1. Use version 1.2. It is stable.", ["Use version 1.2. It is stable."]),
    "Chinese": (
        "## 测试\n禁止：\n- 跳过\n- 提交前，\n  不运行。",
        ["测试: 禁止: 跳过", "测试: 禁止: 提交前，不运行。"],
    ),
    "a long line that ends in Chinese": (
        "Write every comment, commit message and reply in 简体中文\nUse pnpm\n"
        "所有对外接口都需要先写好文档并且经过两位同事评审之后才可以开始实现\n日志统一用英文",
        [
            "Write every comment, commit message and reply in 简体中文",
            "Use pnpm",
            "所有对外接口都需要先写好文档并且经过两位同事评审之后才可以开始实现",
            "日志统一用英文",
        ],
    ),
    "wrapped Chinese": (
        "所有对外接口都需要先写好文档并且经过两位同事评审之后才可以开始\n实现。",
        ["所有对外接口都需要先写好文档并且经过两位同事评审之后才可以开始实现。"],
    ),
    "two columns": ("| Command | Purpose |\n|---|---|\n| `a | b` | x \\| y |", ["`a | b` — x | y"]),
    "opposed columns": ("| Use | Avoid |\n|---|---|\n| uv | pip |", ["Use: uv; Avoid: pip"]),
    "three columns": ("A | B | C\n--|--|--\n1 | - | 3", ["A: 1; C: 3"]),
    "fences": (
        "1. Clear the cache first:\n   ~~~~ sh\n   # no\n   ~~~\n   ```\n   ~~~~\n"
        "2. Measure.\n\nExample:\n```\nx\n```",
        ["Clear the cache first", "Measure."],
    ),
    "a fence inside a fence": (
        "```\nAnswer so:\n```py\nx\n```\nBriefly.\n```\n- Use uv\n\n```\ny\n```",
        ["Use uv"],
    ),
    "a forgotten fence before others": (
        "```\nx\n```py\ny\n```\n- Use uv\n\n```\nz\n```\n- Ask",
        ["Use uv", "Ask"],
    ),
    "a forgotten fence": ("```sh\nmake\n\n- Use pnpm", ["Use pnpm"]),
    "a file pasted in a fence": ("```markdown\n# Git\n- Sign tags\n```", ["Git: Sign tags"]),
    "indentation as layout": (
        "<Rules>\n\n    ## Cache\n    - Expire daily\n</Rules>",
        ["Cache: Expire daily"],
    ),
    "indentation as code": (
        "Build it first.\n\n    make -j4\n\nThen test it.",
        ["Build it first.", "Then test it."],
    ),
    "underlines": (
        "Logs\n----\n -  One line each.\n\nKeep them short.\n---",
        ["Logs: One line each.", "Logs: Keep them short."],
    ),
    "YAML": (
        'stack:\n  tool: Gradle\n  rules:\n    - "Prefer records"\nnever:\n- use beans',
        ["stack: tool: Gradle", "stack: Prefer records", "never: use beans"],
    ),
    "source code": ('// Forms\nconst formRules = [\n  "Validate on blur",\n];', ["Forms: Validate on blur"]),
    "a folder tree": ("src/\n├── api/  # routes\n└── db/", ["src/api/ (routes), src/db/"]),
    "markup": (
        "- [x] **Docs:** see [the guide](docs/a.md)\n> [!WARNING]\n"
        "> Keep `__init__.py` and `<!-- x -->` *empty*.",
        ["Docs: see the guide (docs/a.md)", "Keep `__init__.py` and `<!-- x -->` empty."],
    ),
    "what only looks like markup": (
        "- Lint *.ts, src/**/*.js, test_*.py and __init__.py; pass *args, **kwargs; a[0](b); ~~npm~~",
        ["Lint *.ts, src/**/*.js, test_*.py and __init__.py; pass *args, **kwargs; a[0](b); ~~npm~~"],
    ),
    "repeats": ("## A\n- Test\n- Test\n## B\n- Test", ["A: Test", "A: Test", "B: Test"]),
    "an opening rule is no front matter": ("---\nUse pnpm.\n\n---\nUse uv.", ["Use pnpm.", "Use uv."]),
}


@pytest.mark.parametrize("case", CONTEXT)
def test_rules_keep_their_context(case):
    source, expected = CONTEXT[case]
    assert texts(source) == expected


@pytest.mark.parametrize("case", SPLITTING)
def test_text_is_split_where_the_author_meant(case):
    source, expected = SPLITTING[case]
    assert texts(source) == expected


def test_what_is_left_out_is_reported_with_its_line():
    reading = read_rules(
        "---\nglobs: **/*.sql\n---\n<!-- owner:\n- ops -->\n@docs/style.md\n- [Setup](#setup)\n"
        "- Import from `@acme/ui`\n\n```\nmake\n```\n[ci]: https://example.com/ci\n## Later"
    )
    assert [rule.text for rule in reading.rules] == ["Import from `@acme/ui`"]
    assert [(left.line, left.reason.split(" (")[0]) for left in reading.skipped] == [
        (1, "front matter"),
        (4, "comment"),
        (6, "@import"),
        (7, "table of contents"),
        (10, "code block"),
        (13, "link definition"),
        (14, "heading with no rule under it"),
    ]


def test_long_text_is_split_at_sentence_ends_and_nothing_is_lost():
    body = " ".join(f"Rule {n} needs Python 3.12, e.g. In app.py." for n in range(200))
    rules = read_rules(f"## Notes\n{body}").rules
    assert all(len(rule.text) <= 2000 and rule.text.endswith("app.py.") for rule in rules)
    assert " ".join(rule.text.removeprefix("Notes: ") for rule in rules) == body


def test_a_long_lead_in_is_saved_whole_and_keeps_its_ending_as_a_label():
    lead_in = "In every service " + "and every worker " * 20 + "you must never"
    whole, item = texts(f"{lead_in}:\n- block the loop")
    assert whole == lead_in
    assert item.endswith("you must never: block the loop") and len(item) < 200


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("We use Postgres because it has JSONB", "decision"),
        ("## Decisions\n- Deploy on push", "decision"),
        ("## Code style\n- Use 2 spaces", "preference"),
        ("Keep answers concise", "preference"),
        ("Use pnpm, not npm", "preference"),
        ("Handlers live in src/api", "file"),
        ("Never edit `gen/client.ts`", "file"),
        ("The site is built on Next.js and has CI/CD", "fact"),
        ("Status is at https://example.com/docs/index.html", "fact"),
    ],
)
def test_kinds(source, kind):
    assert [rule.kind for rule in read_rules(source).rules] == [kind]


def test_reasons_too_long_to_join_keep_their_rule_as_context():
    _, reason = texts(f"Use real databases.\n\nWhy: {'mocks hid a bug and ' * 70}more.")
    assert reason.startswith("Use real databases: Why: mocks")
