"""Shell blocks are kept on request, in pieces that can each be handed to an agent."""

import pytest

from hermit.rules_files.reading import read_rules


def texts(source):
    return [rule.text for rule in read_rules(source, commands=True).rules]


def block(body, tag="sh"):
    return f"```{tag}\n{body}\n```\n"


def menu(line, joined_by="\n"):
    return joined_by.join(line.format(f"service-number-{n}") for n in range(8))


@pytest.mark.parametrize(
    ("tag", "body", "kept"),
    [
        ("bash", "make check", " `make check`"),
        ("sh title=ci", "ourtool verify", " `ourtool verify`"),
        ("", "cd app\n# needs the database\nmake test", "\ncd app\n# needs the database\nmake test"),
        ("", "ourtool verify --all", " `ourtool verify --all`"),
        ("", "ourtool build\nourtool deploy staging", "\nourtool build\nourtool deploy staging"),
        ("text", "CI=1 ./scripts/check.sh     # slow", " `CI=1 ./scripts/check.sh # slow`"),
        ("console", "$ npm test\n\n> jest\n12 passed\n$ npm run \\\n> lint", "\nnpm test\nnpm run \\\nlint"),
        ("powershell", "PS C:\\app> .\\build.ps1 -Test\nDone.", " `.\\build.ps1 -Test`"),
        ("pwsh", "Invoke-Pester -CI", " `Invoke-Pester -CI`"),
        ("makefile", "make lint", " `make lint`"),
        ("", "<type>(<scope>): <summary>", " `<type>(<scope>): <summary>`"),
    ],
)
def test_commands_are_kept_with_their_lead_in_on_request(tag, body, kept):
    source = f"## Checks\nRun the full check:\n{block(body, tag)}"
    assert texts(source) == [f"Checks: Run the full check:{kept}"]
    plain = read_rules(source)
    assert [rule.text for rule in plain.rules] == ["Checks: Run the full check"]
    assert [(left.reason, left.is_commands) for left in plain.skipped] == [("code block", True)]


@pytest.mark.parametrize(
    ("tag", "body"),
    [
        ("python", "make(test)"),
        ("", "import os\nnode = parse(os.argv)"),
        ("", "const git = open();"),
        ("bash", "src/\n├── api/\n└── db/"),
        ("", "src/      # source\ndocs/     # manual\n./README.md"),
        ("sh", "#!/bin/sh\nset -e\nmake"),
        ("makefile", "test: build\n\tpytest\n\nbuild:\n\tcc main.c"),
        ("console", "Error: port in use\n  at listen (net.js)"),
        ("", "12 passed, 0 failed"),
        ("", "make sure that the tests are green"),
        ("sh", ""),
        ("sh", "# nothing yet"),
    ],
)
def test_output_trees_and_source_code_are_not_commands(tag, body):
    reading = read_rules(block(body, tag), commands=True)
    assert reading.rules == [] and [left.is_commands for left in reading.skipped] == [False]


@pytest.mark.parametrize(
    ("body", "third"),
    [
        (menu("# Test {0}\nmake {0}", "\n\n"), "Tasks:\n# Test service-number-2\nmake service-number-2"),
        (menu("# Test {0}\nmake {0}"), "Tasks:\n# Test service-number-2\nmake service-number-2"),
        (menu("make {0}  # tests {0}"), "Tasks: `make service-number-2 # tests service-number-2`"),
        ("cd web\n\n" + menu("npm run test:{0}", "\n\n"), "Tasks:\ncd web\nnpm run test:service-number-2"),
        ("# Wrong\n" + menu("git push -f {0}", "\n\n"), "Tasks:\n# Wrong\ngit push -f service-number-2"),
        (menu("cat <<EOF\n\n# {0}\nEOF", "\n\n"), "Tasks:\ncat <<EOF\n\n# service-number-2\nEOF"),
        (menu("for f in *; do\n\n  {0}\ndone", "\n\n"), "Tasks:\nfor f in *; do\n\n  service-number-2\ndone"),
    ],
    ids=range(7),
)
def test_a_long_block_is_parted_where_each_piece_still_works(body, third):
    pieces = texts(f"## Tasks\n{block(body)}")
    assert len(pieces) == 8 and pieces[2] == third


@pytest.mark.parametrize(
    ("lead_in", "tag", "body", "kept"),
    [
        ("Label it with one of these:", "", "minor   a new option\n\nmajor   a removal", "\n{}"),
        ("**Never open a file like this:**", "python", "data = open(path).read()", " `{}`"),
        ("1. Describe a change in this form:", "markdown", "## Why\n## Risks", "\n{}"),
    ],
)
def test_a_short_sample_that_ends_a_sentence_stays_with_it(lead_in, tag, body, kept):
    source = f"{lead_in}\n\n{block(body, tag)}"
    assert texts(source) == [lead_in.strip("*1. ") + kept.format(body.replace("\n\n", "\n"))]
    plain = read_rules(source)
    assert not any(body[:5] in rule.text for rule in plain.rules)
    assert [left.is_commands for left in plain.skipped if left.reason == "code block"] == [True]


@pytest.mark.parametrize(
    ("above", "body"),
    [
        ("Usage:", "close()"),
        ("Close what you open.", "close()"),
        ("Close what you open. For example:", "close()"),
        ("Close each of them:", "close()\n" * 60),
    ],
    ids=["a bare label", "a whole sentence", "an example", "a long listing"],
)
def test_other_source_code_is_left_out(above, body):
    assert not any("close()" in text for text in texts(f"{above}\n{block(body, 'python')}"))


def test_steps_with_nothing_between_them_stay_together():
    assert texts(block(menu("./deploy.sh --to {0}"))) == [menu("./deploy.sh --to {0}")]


def test_a_block_belongs_to_the_item_or_sentence_above_it():
    source = (
        "1. Start the database\n   ```sh\n   make db\n   ```\n2. Seed it:\n\n    ```\n    make seed\n"
        "    ```\n\n"
        f"Lint before you push.\n{block('make lint')}This takes a minute.\n\n"
        f"Never run:\n{block('git reset --hard')}{block('git clean -fd')}"
        f"## Docs\n- Write plainly\n\n{block('make docs')}"
    )
    assert texts(source) == [
        "Start the database: `make db`",
        "Seed it: `make seed`",
        "Lint before you push. `make lint`. This takes a minute.",
        "Never run: `git reset --hard`",
        "Never run: `git clean -fd`",
        "Docs: Write plainly",
        "Docs: `make docs`",
    ]
