"""Other tools' memory files, and files as people save them."""

import json
import unicodedata

import pytest

from hermit.rules.decoding import UnreadableFile, decode_file
from hermit.rules.reading import read_rules

CLEAN = "# Café\n\n**Never:**\n- Skip the “naïve” test\n    - Not even once\n\n"
CLEAN += "```\nx\n```\nTitle\n-----\n- Use pnpm\n"


def texts(source):
    return [rule.text for rule in read_rules(source).rules]


@pytest.mark.parametrize(
    "saved",
    [
        *(
            CLEAN.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        *(CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", "  \n")),
        CLEAN.replace("    ", "\t").replace("- ", "-\t").encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        CLEAN.replace("- ", "• ").encode(),
        f"\x1b[32m{CLEAN}\x1b[0m".encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
    ],
    ids=range(14),
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert read_rules(decode_file(saved)).rules == read_rules(CLEAN).rules != []


def test_one_stray_byte_does_not_garble_a_utf8_file():
    assert decode_file("é ü ".encode() + b"\x92") == "é ü \ufffd"


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"%PDF-1.7", "PDF"), (b"PK\x03\x04..", "docx"), (b"\x89PNG\r\n", "PNG"), (bytes(range(256)), "binary")],
    ids=range(4),
)
def test_a_binary_file_is_refused_by_name(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        decode_file(data)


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
