"""What holds for any file, and for any export."""

import unicodedata
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hermit.redaction import redact
from hermit.rules_files.kinds import KINDS
from hermit.rules_files.markdown_export import MARKER, PIN, render_markdown
from hermit.rules_files.reading import read_rules
from hermit.times import parse_expiry

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)

MARKUP = [
    *"\n\n\n  `*_[]()<>\\&#|~-+=!@:§\"{}\t",
    *("```", "**", "- ", "1. ", "## Facts", "<!--", "-->", "<b>", "</b>", "&lt;", "&#9;", "---"),
    *("[redacted]", "Never", "word", "é", "测试", "http://a.b/", MARKER, PIN),
]  # fmt: skip
markup = st.lists(st.sampled_from(MARKUP), max_size=30).map("".join)
stored_text = (
    (markup | st.text(max_size=40))
    .map(lambda text: unicodedata.normalize("NFC", redact(text).text).replace("\ufffd", ""))
    .filter(lambda text: text.strip() and "\ufdd0" not in text and "\ufdd1" not in text)
)
memories = st.lists(
    st.builds(
        SimpleNamespace,
        text=stored_text,
        kind=st.sampled_from(KINDS),
        pinned=st.booleans(),
        paths=st.sampled_from([(), ("*.py",), ("a b/**", "{x,y}/[id]")]),
        expires_at=st.sampled_from([None, parse_expiry("2031-01-31"), 1_900_000_000_123_456]),
    ),
    max_size=5,
)


def summary(items):
    def lines(text):
        return [line.split() for line in text.strip().splitlines()]

    return sorted(
        (lines(item.text), item.kind, item.pinned, item.paths, item.expires_at or 0) for item in items
    )


@seeded
@given(markup)
def test_any_text_gives_well_formed_rules(source):
    for rule in read_rules(source).rules:
        assert rule.text == rule.text.strip() != "" and "\n" not in rule.text and not rule.redacted
        assert rule.context is None or rule.text.startswith(f"{rule.context}: ")


@seeded
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "- ", "  - ", "    1. ", "> ", "\n", "**Avoid:**\n", "## Topic\n"]),
            st.sampled_from(["Use {} here.", "Never {}:", "{}", "**{}**", "key_{}: 1", "The {} thing"]),
        ),
        max_size=12,
    )
)
def test_no_line_is_dropped_in_silence(lines):
    source = "\n".join(start + wording.format(f"w{n}x") for n, (start, wording) in enumerate(lines))
    said = repr(read_rules(source))
    assert all(f"w{n}x" in said for n in range(len(lines)))


@seeded
@given(markup, memories, memories, st.sampled_from(["\n", "\r\n"]))
def test_joined_pages_of_an_export_read_back_exactly(project, first, second, line_end):
    export = render_markdown(project, first, expired=2) + render_markdown(project, second)
    reading = read_rules(export.replace("\n", line_end))
    assert summary(reading.rules) == summary(first + second)
    assert reading.skipped == [] and all(rule.context is None for rule in reading.rules)


@seeded
@given(stored_text)
def test_exported_text_renders_as_that_text(text):
    export = render_markdown("p", [SimpleNamespace(text=text, kind="fact", pinned=False)])
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(export.split("## Facts", 1)[1])
    assert " ".join(token.tag for token in tokens[2:-2]) in ("p  p", "p  p code", "code")
    parts = [part for token in tokens if token.content for part in token.children or [token]]
    assert {part.type for part in parts} <= {"text", "code_inline", "fence"}
    assert "".join("".join(part.content for part in parts).replace("`", "").split()) == "".join(
        text.replace("`", "").split()
    )


def test_an_export_is_readable_and_takes_added_lines():
    export = render_markdown(
        "shop",
        [
            SimpleNamespace(text="Run `pytest tests/*_test.py` on snake_case", kind="fact", pinned=False),
            SimpleNamespace(text="Deploy on push", kind="decision", pinned=True),
        ],
    )
    assert export == (
        f"# shop\n\n{MARKER}\n\n## Decisions\n\n- Deploy on push <!-- pinned -->\n\n"
        "## Facts\n\n- Run `pytest tests/*_test.py` on snake_case\n"
    )
    added = "- A **new** fact\n\nNever:\n\n- Force-push\n\n## Mine\n- Use uv\n"
    assert [rule.text for rule in read_rules(export + added).rules] == [
        "Deploy on push",
        "Run `pytest tests/*_test.py` on snake_case",
        "A new fact",
        "Never: Force-push",
        "Mine: Use uv",
    ]


def test_an_export_shows_lines_scopes_end_dates_and_what_it_left_out():
    text = "Test it:\ncd app\n\n# needs the database\nif up; then\n\tmake test\nfi"
    memory = SimpleNamespace(
        text=text, kind="fact", pinned=False, paths=("app/**",), expires_at=parse_expiry("2031-01-31")
    )
    export = render_markdown("shop", [memory], expired=3)
    assert "Expired memories left out: 3." in export
    assert "- Test it: *(only in `app/**` · until 2031-01-31)*\n  ```\n  cd app\n\n  # needs" in export
    assert [rule.text for rule in read_rules(export, commands=True).rules] == [text]
