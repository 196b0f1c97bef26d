"""Other tools' memory files, and files as people save them."""

import gzip
import json
import unicodedata
import zlib

import pytest

from hermit.rules_files.decoding import UnreadableFile, WrongEncoding, decode_file
from hermit.rules_files.reading import read_rules
from hermit.times import parse_time

CLEAN = "# Café\n\n**Never:**\n- Skip the “naïve” test\n    - Not even once\n\n"
CLEAN += "```\nx\n```\nTitle\n-----\n- Use pnpm\n"


def texts(source):
    return [rule.text for rule in read_rules(source).rules]


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *(CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", "  \n")),
        CLEAN.replace("    ", "\t").replace("- ", "-\t").encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        CLEAN.replace("- ", "• ").encode(),
        f"\x1b[32m{CLEAN}\x1b[0m".encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
    ],
    ids=range(13),
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert read_rules(decode_file(saved)).rules == read_rules(CLEAN).rules != []


ENGLISH = "# Rules\n" + "- Run the tests before each commit, and keep changes small\n" * 30


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("- Don’t push", "cp1252"),
        ("- Всегда запускай тесты", "koi8-r"),
        ("- Zawsze uruchamiaj testy, proszę", "cp1250"),
        ("- Τρέχε πάντα τις δοκιμές", "cp1253"),
        ("- Testleri çalıştır", "cp1254"),
        ("- תמיד הרץ בדיקות", "cp1255"),
        ("- 提交前必須執行測試", "big5"),
        ("- コミットの前にテストを実行する", "euc-jp"),
    ],
)
def test_another_encoding_is_refused_by_its_line_until_it_is_named(line, encoding):
    data = (ENGLISH + line).encode(encoding)
    with pytest.raises(WrongEncoding, match="Line 32 is not valid UTF-8"):
        decode_file(data)
    assert decode_file(data, encoding) == ENGLISH + line


@pytest.mark.parametrize("name", ["klingon", "base64", "a\0"])
def test_what_is_no_encoding_is_refused(name):
    with pytest.raises(UnreadableFile, match="No encoding has that name"):
        decode_file(b"- Use pnpm", name)


@pytest.mark.parametrize("text", ["GIF89a is the header", "%PDF-1.7 starts every invoice"])
def test_text_that_starts_like_a_binary_file_is_text(text):
    assert texts(decode_file(text.encode())) == [text]


@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\nstream\n" + zlib.compress(ENGLISH.encode()),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + zlib.compress(ENGLISH.encode()),
        gzip.compress(ENGLISH.encode(), mtime=0),
        bytes(range(256)),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_is_refused(data):
    with pytest.raises(UnreadableFile, match=r"binary.*UTF-8"):
        decode_file(data)


@pytest.mark.parametrize("damage", ["\0\n", "\0 \n", "\0" * 500, "\0" * 501], ids=range(4))
def test_stray_nuls_do_not_pass_for_utf16(damage):
    with pytest.raises(UnreadableFile, match="binary"):
        decode_file(f"{ENGLISH}- Café{damage}".encode())


@pytest.mark.parametrize("text", ["a\x00b", "\ufffd" * 20 + "abc"], ids=range(2))
def test_binary_that_arrives_as_text_is_refused(text):
    with pytest.raises(UnreadableFile, match="binary"):
        read_rules(text)


def test_each_hermes_entry_is_one_memory():
    assert texts("Runs Debian.\nHas Podman.\n§\nSee § 3 of the lease\n") == [
        "Runs Debian. Has Podman.",
        "See § 3 of the lease",
    ]


def test_pi_entries_lose_their_dates_and_keep_their_category():
    (rule,) = read_rules("[failure] Cached the schema <!-- created=2026-01-02, last=2026-02-03 -->").rules
    assert (rule.text, rule.kind) == ("Failure: Cached the schema", "lesson")


def test_the_mcp_memory_graph_gives_observations_and_relations():
    records = [
        {"type": "entity", "name": "api", "entityType": "service", "observations": ["In Go", "Port 80"]},
        {"type": "entity", "name": "db", "entityType": "store", "observations": []},
        {"type": "relation", "from": "api", "to": "db", "relationType": "reads_from"},
    ]
    reading = read_rules("\n".join(map(json.dumps, records)) + '\n{"type": "ent')
    assert [rule.text for rule in reading.rules] == [
        "api (service): In Go",
        "api (service): Port 80",
        "db (store)",
        "api reads from db",
    ]
    assert [(left.reason, left.line) for left in reading.skipped] == [("line that is not valid JSON", 4)]


@pytest.mark.parametrize("wrap", [lambda listed: listed, lambda listed: {"count": 1, "results": listed}])
def test_a_mem0_listing_gives_its_memories_alone(wrap):
    assert texts(json.dumps(wrap([{"id": "1", "memory": "Likes tea", "user_id": "u"}]))) == ["Likes tea"]


def test_hermits_json_export_keeps_texts_kinds_and_pins():
    memory = {"id": "1", "text": "1. Build\n2. **Ship**", "kind": "procedure", "pinned": True}
    (rule,) = read_rules(json.dumps({"format": 1, "project": "p", "memories": [memory], "next": None})).rules
    assert (rule.text, rule.kind, rule.pinned) == (memory["text"], "procedure", True)
    assert texts(json.dumps({"format": 1, "project": "p", "memories": [], "next": None})) == []


def export_of(*memories):
    listed = [{"id": "1", "kind": "fact", "version": 1, **memory} for memory in memories]
    return json.dumps({"format": "hermit-export-1", "project": "p", "memories": listed}, indent=1)


@pytest.mark.parametrize("wrapper", ["{}", "```json\n{}\n```", "Here it is:\n\n```\n{}\n```\n"])
def test_an_export_keeps_end_dates_and_scopes_and_skips_what_has_no_text(wrapper):
    export = export_of(
        {"text": None},
        {"text": "Frozen", "expiresAt": "2031-01-02T03:04:05Z", "paths": ["db/**"]},
        {"text": "Closed", "expiresAt": "soon"},
    )
    reading = read_rules(wrapper.replace("{}", export))
    assert [(rule.text, rule.expires_at, rule.paths) for rule in reading.rules] == [
        ("Frozen", parse_time("2031-01-02T03:04:05Z"), ("db/**",))
    ]
    assert [left.reason.split()[-1] for left in reading.skipped] == ["text", "read"]


def test_an_export_that_is_cut_short_is_refused():
    with pytest.raises(UnreadableFile, match="cut short"):
        read_rules(export_of({"text": "One"}, {"text": "Two"})[:-20])


def test_a_mem0_memory_keeps_its_end_date():
    listed = [{"id": "1", "memory": "On leave", "expiration_date": "2031-05-01"}, {"id": "2", "memory": None}]
    (rule,) = read_rules(json.dumps(listed)).rules
    assert rule.expires_at == parse_time("2031-05-01T23:59:59Z")


@pytest.mark.parametrize("marker", [{"type": "_aim", "source": "tool"}, {"schema": 2, "by": "tool"}])
def test_a_marker_line_among_records_is_skipped(marker):
    entity = {"type": "entity", "name": "api", "entityType": "", "observations": ["In Go"]}
    assert texts(f"{json.dumps(marker)}\n{json.dumps(entity)}") == ["api: In Go"]


@pytest.mark.parametrize(
    ("settings", "paths"),
    [
        ("globs: **/*.sql", ("**/*.sql",)),
        ("globs: *.ts,*.tsx\nalwaysApply: false", ("*.ts", "*.tsx")),
        ("globs: [\"src/**/*.{ts,tsx}\", 'app/[id]/*']", ("src/**/*.{ts,tsx}", "app/[id]/*")),
        ('paths:\n  - "api/**" # routes\n  - lib/\ndescription: x', ("api/**", "lib/")),
        ("applyTo: 'a/**, b/**'", ("a/**", "b/**")),
        ("globs: [\n  a/*,\n  b/*\n]", ("a/*", "b/*")),
        ("description: >\n  paths: are long\nglobs:", ()),
        ("globs: db/**\nalwaysApply: true", ()),
        ("trigger: always_on\nglobs: db/**", ()),
        ("applyTo: '**'", ()),
        ("globs: null", ()),
    ],
)
def test_front_matter_gives_the_scope(settings, paths):
    source = f"---\n{settings}\n---\n- One\n- Two\n"
    for saved in (source, f"```markdown\n{source}```"):
        assert [rule.paths for rule in read_rules(saved).rules] == [paths, paths]


def test_a_scope_too_long_to_keep_is_refused():
    with pytest.raises(UnreadableFile, match="20 paths"):
        read_rules(f"---\nglobs: {','.join(f'{n}/*' for n in range(21))}\n---\n- One")


@pytest.mark.parametrize(
    "top",
    [
        "---\nname: feedback_real_database\ndescription: Use a real database\ntype: feedback\n---\n",
        "---\nname: Real database\nmetadata:\n  node_type: memory\n  type: feedback\n---\n\n",
        "# Real database\n",
        "",
    ],
)
def test_a_note_is_one_memory_with_its_subject_reason_and_kind(top):
    body = "Use a real one, see [[ci]].\n\n**Why:** mocks hid a bug.\n\n```sh\n# once\nmake db\n```\n"
    (rule,) = read_rules(top + body, "memory/feedback_real_database.md", note=True).rules
    assert rule.text == "Real database: Use a real one, see ci.\nWhy: mocks hid a bug.\n# once\nmake db"
    assert rule.kind == "lesson"


def test_a_long_note_is_read_by_its_sections():
    note = "".join(f"## Step {n}\n{'Wait for the queue to drain. ' * 20}\n" for n in range(4))
    rules = read_rules(f"Read first.\n{note}", "release_day.md", note=True).rules
    assert [rule.context for rule in rules] == ["Release day", *(f"Release day: Step {n}" for n in range(4))]


def test_other_json_gives_its_values_under_their_keys():
    source = (
        '{"style": {"enabled": true, "semi": false, "python": 3.10,'
        ' "rules": [{"description": "Sort imports.", "pattern": "^import .*"}]}}'
    )
    assert texts(source) == ["style: semi: false", "style: python: 3.10", "style: Sort imports."]
    assert [left.reason for left in read_rules(source).skipped] == ["switch", "regular expression"]


def test_json_with_comments_and_trailing_commas_is_still_json():
    source = '// rules\n{\n  "avoid": [\n    "http://a//b", // why\n    "Globals",\n  ],\n}'
    assert texts(source) == ["avoid: http://a//b", "avoid: Globals"]


def test_nesting_deeper_than_python_recurses_is_read():
    assert "text" in "".join(texts('{"a":' * 3000 + '"text"' + "}" * 3000))
    assert texts("".join(f"{'  ' * n}- level:\n" for n in range(300)) + " " * 600 + "- text")[-1].endswith(
        "text"
    )


def test_the_heading_that_gemini_saves_under_is_no_subject():
    assert texts("## Gemini Added Memories\n- Prefers tabs to spaces\n") == ["Prefers tabs to spaces"]
