"""The quick test that spares a hook the redactor must never pass what the redactor would change."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermit.redaction import redact
from hermit.redaction.credential_words import _KINDS
from hermit_cli.learning.keeping import ROOT, is_plain, portable, redacted_path

PROGRAMS = (
    "mysql sshpass redis-cli zip 7z ldapsearch ssh-keygen curl docker sqlcmd rabbitmqctl htpasswd echo make"
)
WORDS = [
    *_KINDS,
    *PROGRAMS.split(),
    "-p",
    "-P",
    "-a",
    "-w",
    "-N",
    "-su",
    "-phunter",
    "a",
    "is",
    "hunter",
    "me:letmein",
    "123",
]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([word for word in WORDS if word.isascii()]), max_size=4))
def test_a_plain_command_holds_nothing_that_the_redactor_finds(words):
    text = " ".join(words)
    assert not (is_plain(text) and redact(text).changed)


def test_no_label_of_a_secret_is_plain():
    assert [label for label in _KINDS if is_plain(f"{label} hunter")] == []


def test_no_line_with_a_password_is_plain(shared_data):
    lines = json.loads((shared_data / "passwords.json").read_text())
    assert not any(is_plain(line) and redact(line).changed for line in _texts(lines))


@pytest.mark.parametrize(
    "name",
    [
        "ghp_" + "a1B2c3" * 6,
        "AKIA" + "QWZRTYPLKM" + "NBVCXD",
        "xoxb-1234567890-1234567890-" + "aBcDeFgH" * 3,
        "password=x9Qz-tr0u",
    ],
)
def test_a_files_name_is_redacted_as_any_text_is(name):
    assert redacted_path(f"keys/{name}.txt") == redact(f"keys/{name}.txt").text != f"keys/{name}.txt"


def test_only_the_checkouts_own_path_is_made_portable():
    assert portable("cp /a/shop/x /a/shop-fix/x /a/shop", "/a/shop") == f"cp {ROOT}/x /a/shop-fix/x {ROOT}"


def _texts(value):
    if isinstance(value, str):
        return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for part in parts for text in _texts(part)]
