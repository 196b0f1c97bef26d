"""No way of splitting, cleaning or quoting a file lets a secret through."""

import json
import random
import string

import pytest
from mnemonic import Mnemonic

from hermit.rules_files.reading import read_rules

RANDOM = random.Random(7)
BODY = "".join(RANDOM.choices(string.ascii_letters + string.digits, k=36))
TOKEN = "ghp" + "_" + BODY
KEY_LINES = [f"-----{edge} PRIVATE KEY-----" for edge in ("BEGIN", "END")]
KEY_LINES[1:1] = [BODY + BODY[:28]] * 3
PEM = "\n".join(KEY_LINES)
SEED = Mnemonic("english").to_mnemonic(RANDOM.randbytes(16)).split()

HIDING_PLACES = {
    "heading": f"## Use {TOKEN}\n- a rule",
    "long heading": f"## {'word ' * 17}{TOKEN} {'word ' * 30}\n- a rule",
    "escape": f"- ghp\\_{BODY}",
    "entity": f"- ghp&#95;{BODY}",
    "emphasis": f"- ghp_**{BODY}**",
    "comment inside": f"- ghp_<!-- -->{BODY}",
    "invisible character": f"- ghp_\u200b{BODY}",
    "link target": f"- [repo](https://me:{BODY}@example.com/x)",
    "excerpt": f"```\n{'x ' * 30}{TOKEN}\n```",
    "command": f"Log in:\n```sh\n$ curl -u me:{BODY} \\\n  https://example.com\n```",
    "front matter": f"---\ndescription: {TOKEN}\nglobs: a/*\n---\n- a rule",
    "long text": f"{'word ' * 397}{TOKEN}",
    "PEM": f"Deploy key\n\n{PEM}\n\n- a rule",
    "quoted PEM": "\n".join(f"> {line}" for line in KEY_LINES),
    "PEM as a JSON list": json.dumps({"lines": KEY_LINES}),
    "JSON escape": json.dumps({"note": TOKEN}).replace("_", "\\u005f"),
    "JSON key": json.dumps({"db": {"password": BODY}}),
    "JSON value under a key": json.dumps({"password": {"value": BODY}}),
    "JSON name and value": json.dumps({"env": [{"name": "DB_PASSWORD", "value": BODY}]}),
    "YAML block": f"db:\n  password: |\n    {BODY}",
    "parent item": f"- Password:\n  - {BODY}",
    "table column": f"| User | Password |\n|---|---|\n| admin | {BODY} |",
    "Hermes entry": f"One\n§\nThe token is {TOKEN}",
    "edited export": f"<!-- hermit-export 1 -->\n## Facts\n- {TOKEN}\n\n{PEM}",
}


@pytest.mark.parametrize("commands", [False, True])
@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_secret_appears_nowhere_in_the_reading(place, commands):
    reading = read_rules(HIDING_PLACES[place], commands=commands)
    assert BODY[:8] not in repr(reading) and BODY[-8:] not in repr(reading)
    assert all(rule.redacted == ("[redacted]" in rule.text) for rule in reading.rules)
    assert all(len(rule.text) <= 2000 for rule in reading.rules)


@pytest.mark.parametrize(
    "source",
    [
        " ".join(SEED[:6]) + "\n\n" + " ".join(SEED[6:]),
        "\n".join(f"{n}. **{word}**" for n, word in enumerate(SEED, 1)),
        "\n".join(f"• [ ] _{word}_" for word in SEED),
        json.dumps({"backup": SEED}),
    ],
    ids=range(4),
)
def test_a_seed_phrase_is_not_let_through_word_by_word(source):
    reading = read_rules(source)
    assert [rule.redacted for rule in reading.rules] == [True]
    assert not set(SEED) & set(reading.rules[0].text.replace("*", " ").split())


def test_a_key_as_a_json_array_of_bytes_is_redacted():
    (rule,) = read_rules(json.dumps({"wallet": list(RANDOM.randbytes(64))})).rules
    assert rule.text == "wallet: [redacted]"


def test_only_rules_that_lost_something_are_flagged():
    rules = read_rules(f"- Logs show [redacted]\n- Push with {TOKEN}\n- Use pnpm").rules
    assert [(rule.text, rule.redacted) for rule in rules] == [
        ("Logs show [redacted]", False),
        ("Push with [redacted]", True),
        ("Use pnpm", False),
    ]


def test_line_numbers_count_the_lines_of_a_removed_key():
    assert [left.line for left in read_rules(f"{PEM}\n<!-- note -->").skipped] == [6]
